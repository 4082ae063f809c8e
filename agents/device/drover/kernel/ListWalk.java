package drover.kernel;

import drover.kernel.Hook.Replaces;
import java.util.*;

/** Android's iterator over an `ArrayList`. Unlike the JDK's, it ends where the list ended when it was made. */
public final class ListWalk implements Iterator<Object> {
    private static final long MOD_COUNT = Strand.UNSAFE.objectFieldOffset(AbstractList.class, "modCount");
    private static final long SIZE = Strand.UNSAFE.objectFieldOffset(ArrayList.class, "size");
    private static final long ELEMENTS = Strand.UNSAFE.objectFieldOffset(ArrayList.class, "elementData");

    private final ArrayList<?> list;
    private int end;
    private int next;
    private int last = -1;
    private int changes;

    private ListWalk(ArrayList<?> list) {
        this.list = list;
        end = Strand.UNSAFE.getInt(list, SIZE);
        changes = Strand.UNSAFE.getInt(list, MOD_COUNT);
    }

    @Replaces("java.util.ArrayList.iterator")
    public static Iterator<?> over(ArrayList<?> list) {
        return new ListWalk(list);
    }

    @Override
    public boolean hasNext() {
        return next < end;
    }

    @Override
    public Object next() {
        if (changes != Strand.UNSAFE.getInt(list, MOD_COUNT)) throw new ConcurrentModificationException();
        if (next >= end) throw new NoSuchElementException();
        last = next++;
        return ((Object[]) Strand.UNSAFE.getReference(list, ELEMENTS))[last];
    }

    @Override
    public void remove() {
        if (last < 0) throw new IllegalStateException();
        if (changes != Strand.UNSAFE.getInt(list, MOD_COUNT)) throw new ConcurrentModificationException();
        list.remove(last);
        next = last;
        last = -1;
        end--;
        changes = Strand.UNSAFE.getInt(list, MOD_COUNT);
    }
}
