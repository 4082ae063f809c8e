package drover.process;

import java.lang.invoke.MethodType;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.misc.Unsafe;

/**
 * Reaches the framework's private parts, whose signatures differ from version to version. A class stands for its
 * statics.
 */
public final class Reflect {
    private record Name(Class<?> owner, String member) {}

    private static final Map<Name, Optional<Field>> FIELDS = new ConcurrentHashMap<>();
    private static final Map<Name, List<Method>> METHODS = new ConcurrentHashMap<>();

    private Reflect() {}

    public static Class<?> type(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException e) {
            throw new LinkageError(name, e);
        }
    }

    @SuppressWarnings("unchecked")
    public static <T> T get(Object target, String name) {
        try {
            return (T) field(target, name)
                    .orElseThrow(() -> new NoSuchFieldError(name))
                    .get(target);
        } catch (IllegalAccessException e) {
            throw new LinkageError(name, e);
        }
    }

    /** Sets fields, given as name and value in turn. Those that this version lacks are passed over. */
    public static <T> T set(T target, Object... fields) {
        for (int i = 0; i < fields.length; i += 2) {
            try {
                Optional<Field> field = field(target, (String) fields[i]);
                if (field.isPresent()) field.get().set(target, fields[i + 1]);
            } catch (IllegalAccessException e) {
                throw new LinkageError((String) fields[i], e);
            }
        }
        return target;
    }

    /** An object that no constructor has seen, with these fields. */
    public static <T> T make(Class<T> type, Object... fields) {
        try {
            return set(type.cast(Unsafe.getUnsafe().allocateInstance(type)), fields);
        } catch (InstantiationException e) {
            throw new LinkageError(type.getName(), e);
        }
    }

    public static boolean has(Object target, String method) {
        return !methods(target, method).isEmpty();
    }

    /** Calls the shortest overload that takes these arguments in this order. Its other parameters get zero. */
    @SuppressWarnings("unchecked")
    public static <T> T call(Object target, String name, Object... given) {
        for (Method method : methods(target, name)) {
            Class<?>[] types = method.getParameterTypes();
            Object[] arguments = new Object[types.length];
            int taken = 0;
            for (int i = 0; i < types.length; i++) {
                Class<?> boxed = types[i].isPrimitive()
                        ? MethodType.methodType(types[i]).wrap().returnType()
                        : types[i];
                boolean fits = taken < given.length
                        && (given[taken] == null ? boxed == types[i] : boxed.isInstance(given[taken]));
                arguments[i] = fits ? given[taken++] : zero(types[i]);
            }
            if (taken == given.length) return (T) invoke(method, target, arguments);
        }
        throw new NoSuchMethodError(owner(target).getName() + "." + name);
    }

    /** What the method throws is thrown as it is. */
    public static Object invoke(Method method, Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            Unsafe.getUnsafe().throwException(e.getCause());
            return null;
        } catch (IllegalAccessException e) {
            throw new LinkageError(method.toString(), e);
        }
    }

    public static Object zero(Class<?> type) {
        return type.isPrimitive() && type != void.class ? Array.get(Array.newInstance(type, 1), 0) : null;
    }

    private static Class<?> owner(Object target) {
        return target instanceof Class<?> type ? type : target.getClass();
    }

    private static Optional<Field> field(Object target, String name) {
        return FIELDS.computeIfAbsent(new Name(frameworkClass(target), name), key -> {
            for (Class<?> type = key.owner; type != null; type = type.getSuperclass()) {
                try {
                    Field field = type.getDeclaredField(name);
                    field.setAccessible(true);
                    return Optional.of(field);
                } catch (NoSuchFieldException absent) {
                    // It may be inherited.
                }
            }
            return Optional.empty();
        });
    }

    private static List<Method> methods(Object target, String name) {
        return METHODS.computeIfAbsent(new Name(frameworkClass(target), name), key -> {
            List<Method> found = new ArrayList<>();
            for (Class<?> type = key.owner; type != null && found.isEmpty(); type = type.getSuperclass()) {
                for (Method method : type.getDeclaredMethods()) {
                    if (method.getName().equals(name) && method.trySetAccessible()) found.add(method);
                }
            }
            found.sort(Comparator.comparingInt(Method::getParameterCount));
            return found;
        });
    }

    /** An app's class may have a member of the same name. */
    private static Class<?> frameworkClass(Object target) {
        Class<?> type = owner(target);
        while (type.getClassLoader() instanceof AppLoader) type = type.getSuperclass();
        return type;
    }
}
