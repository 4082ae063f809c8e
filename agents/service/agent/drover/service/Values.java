package drover.service;

import android.os.Parcel;
import android.os.Parcelable;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds the values that the worker describes. Which constructors and setters make a value is the worker's choice. */
final class Values {
    /** What each of the service's methods last returned. */
    final Map<String, Object> results = new HashMap<>();
    private final Map<String, AccessibleObject> members = new HashMap<>();

    Object read(ByteBuffer in) throws ReflectiveOperationException {
        switch (in.get()) {
            case '0': return null;
            case 'Z': return in.getLong() != 0;
            case 'B': return (byte) in.getLong();
            case 'C': return (char) in.getLong();
            case 'S': return (short) in.getLong();
            case 'I': return (int) in.getLong();
            case 'J': return in.getLong();
            case 'F': return (float) in.getDouble();
            case 'D': return in.getDouble();
            case 'T': return Agent.text(in);
            case '[': return array(Types.named(Agent.text(in)), arguments(in));
            case 'O': return object(in);
            case 'K': return Callback.of(Types.named(Agent.text(in)), in.get());
            case 'E': return earlier(results.get(Agent.text(in)), read(in));
            default: throw new InstantiationException("an unknown kind of value");
        }
    }

    Object[] arguments(ByteBuffer in) throws ReflectiveOperationException {
        Object[] values = new Object[in.getInt()];
        for (int i = 0; i < values.length; i++) {
            values[i] = read(in);
        }
        return values;
    }

    private static Object earlier(Object result, Object otherwise) {
        return result == null ? otherwise : result;
    }

    private static Object array(Class<?> type, Object[] items) {
        Object array = Array.newInstance(type, items.length);
        for (int i = 0; i < items.length; i++) {
            Array.set(array, i, items[i]);
        }
        return array;
    }

    private Object object(ByteBuffer in) throws ReflectiveOperationException {
        Object object = make(Agent.text(in), arguments(in));
        for (int setters = in.getInt(); setters > 0; setters--) {
            AccessibleObject setter = member(Agent.text(in));
            Object[] arguments = arguments(in);
            try {
                if (setter instanceof Field) {
                    ((Field) setter).set(object, arguments[0]);
                } else {
                    ((Method) setter).invoke(object, arguments);
                }
            } catch (InvocationTargetException refused) {
                // The object is still of use without it.
                continue;
            }
        }
        if (object instanceof Parcel) {
            ((Parcel) object).setDataPosition(0);
        }
        return object;
    }

    private Object make(String name, Object[] arguments) throws ReflectiveOperationException {
        AccessibleObject maker = member(name);
        if (maker instanceof Constructor) {
            return ((Constructor<?>) maker).newInstance(arguments);
        } else if (maker instanceof Field) {
            Object constant = ((Field) maker).get(null);
            return arguments.length == 0 ? constant
                    : ((Parcelable.Creator<?>) constant).createFromParcel((Parcel) arguments[0]);
        }
        Method method = (Method) maker;
        return name.endsWith(" this") ? method.invoke(arguments[0]) : method.invoke(null, arguments);
    }

    /** The words are its class, its name, and its parameters' classes. A field's name starts with a dot. */
    AccessibleObject member(String name) throws ReflectiveOperationException {
        AccessibleObject member = members.get(name);
        if (member == null) {
            String[] words = name.split(" ");
            Class<?> owner = Types.named(words[0]);
            List<Class<?>> parameters = new ArrayList<>();
            for (int i = 2; i < words.length && !words[i].equals("this"); i++) {
                parameters.add(Types.named(words[i]));
            }
            Class<?>[] types = parameters.toArray(new Class<?>[0]);
            member = words[1].equals("<init>") ? owner.getDeclaredConstructor(types)
                    : words[1].startsWith(".") ? owner.getField(words[1].substring(1))
                    : owner.getMethod(words[1], types);
            member.setAccessible(true);
            members.put(name, member);
        }
        return member;
    }
}
