package drover.service;

import android.os.IInterface;
import android.os.Parcelable;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Set;
import java.util.TreeSet;

/**
 * Tells how values of a class can be made, in the notation of the worker's recipes.
 *
 * <p>The agent runs as root, and calls what it tells of with random arguments. So it tells only of Parcelables, their
 * builders and enums, and only of members whose names say that they make or set something.
 */
final class Types {
    private static final Class<?>[] PRIMITIVES =
            {boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class};
    private static final String MAKES = "(of|from|create|obtain|valueOf|parse|new|for|make|builder|getInstance).*";
    private static final String SETS = "(set|add|put)[A-Z]\\w*|add|put|set";

    private Types() { }

    static Class<?> named(String name) throws ClassNotFoundException {
        if (name.endsWith("[]")) {
            return Array.newInstance(named(name.substring(0, name.length() - 2)), 0).getClass();
        }
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        return Class.forName(name, false, Types.class.getClassLoader());
    }

    static String describe(String name) {
        Set<String> lines = new TreeSet<>();
        try {
            Class<?> type = named(name);
            if (type.isInterface() && IInterface.class.isAssignableFrom(type)) {
                return "callback";
            }
            if (type.isEnum() || Parcelable.class.isAssignableFrom(type) || isBuilder(type)) {
                addMakers(type, lines);
                addSetters(type, lines);
            }
        } catch (ClassNotFoundException | LinkageError | TypeNotPresentException unusable) {
            lines.add("# " + unusable.getClass().getName());
        }
        StringBuilder text = new StringBuilder();
        for (String line : lines) {
            text.append(line).append('\n');
        }
        return text.toString();
    }

    private static boolean isBuilder(Class<?> type) {
        return type.getName().endsWith("$Builder") && Parcelable.class.isAssignableFrom(type.getEnclosingClass());
    }

    private static void addMakers(Class<?> type, Set<String> lines) {
        for (Method method : type.getMethods()) {
            if (isStatic(method) && method.getReturnType() == type && method.getName().matches(MAKES)) {
                lines.add("make " + line(method));
            }
        }
        for (Field field : type.getFields()) {
            if (isStatic(field) && (field.getType() == type || field.getName().equals("CREATOR"))) {
                String from = field.getType() == type ? "" : " android.os.Parcel";
                lines.add("make " + type.getName() + " ." + field.getName() + from);
            }
        }
        for (Class<?> inner : type.getDeclaredClasses()) {
            if (isBuilder(inner)) {
                lines.add("make " + inner.getName() + " build this=" + inner.getName());
            }
        }
        // Hidden constructors may take the address of a native object.
        Constructor<?>[] visible = type.getConstructors();
        if (!type.isEnum() && !Modifier.isAbstract(type.getModifiers())) {
            for (Constructor<?> maker : visible.length > 0 ? visible : type.getDeclaredConstructors()) {
                String parameters = parameters(maker.getParameterTypes(), maker.getGenericParameterTypes());
                lines.add("make " + type.getName() + " <init>" + parameters);
            }
        }
    }

    private static void addSetters(Class<?> type, Set<String> lines) {
        for (Method method : type.getMethods()) {
            if (!isStatic(method) && !method.isBridge() && method.getName().matches(SETS)) {
                lines.add("set " + line(method));
            }
        }
        for (Field field : type.getFields()) {
            if (!isStatic(field) && !Modifier.isFinal(field.getModifiers())) {
                String value = parameters(new Class<?>[] {field.getType()}, new Type[] {field.getGenericType()});
                lines.add("set " + type.getName() + " ." + field.getName() + value);
            }
        }
    }

    private static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    static String line(Method method) {
        String parameters = parameters(method.getParameterTypes(), method.getGenericParameterTypes());
        return method.getDeclaringClass().getName() + " " + method.getName() + parameters;
    }

    private static String parameters(Class<?>[] declared, Type[] generic) {
        StringBuilder words = new StringBuilder();
        for (int i = 0; i < declared.length; i++) {
            // An inner class's constructor has a parameter that its signature leaves out.
            Type full = generic.length == declared.length ? generic[i] : declared[i];
            words.append(' ').append(name(declared[i])).append(full == declared[i] ? "" : "=" + name(full));
        }
        return words.toString();
    }

    static String name(Type type) {
        if (type instanceof ParameterizedType) {
            StringBuilder arguments = new StringBuilder();
            for (Type argument : ((ParameterizedType) type).getActualTypeArguments()) {
                arguments.append(arguments.length() == 0 ? '<' : ',').append(name(argument));
            }
            return name(((ParameterizedType) type).getRawType()) + arguments + ">";
        } else if (type instanceof GenericArrayType) {
            return name(erased(((GenericArrayType) type).getGenericComponentType())) + "[]";
        } else if (type instanceof WildcardType) {
            return name(((WildcardType) type).getUpperBounds()[0]);
        } else if (type instanceof TypeVariable) {
            return name(erased(((TypeVariable<?>) type).getBounds()[0]));
        }
        Class<?> plain = (Class<?>) type;
        return plain.isArray() ? name(plain.getComponentType()) + "[]" : plain.getName();
    }

    private static Type erased(Type type) {
        return type instanceof ParameterizedType ? ((ParameterizedType) type).getRawType() : type;
    }
}
