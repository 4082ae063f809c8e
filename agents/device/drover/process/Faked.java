package drover.process;

import java.util.*;

/** The answers that a process got from the stand-in where a phone might have given another. */
public final class Faked {
    /** `caller` is the class of the innermost app frame. */
    public record Answer(String cause, String what, String caller, String thread) {}

    private final Set<Answer> answers = new LinkedHashSet<>();
    private final Set<Answer> recent = new HashSet<>();

    public static void note(String cause, String what) {
        AppProcess process = AppProcess.current();
        if (process == null) return;
        String caller = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(frames -> frames
            .filter(frame -> frame.getDeclaringClass().getClassLoader() instanceof AppLoader)
            .map(StackWalker.StackFrame::getClassName).findFirst().orElse(""));
        process.faked.add(new Answer(cause, what, caller, Thread.currentThread().getName()));
    }

    private synchronized void add(Answer answer) {
        answers.add(answer);
        recent.add(answer);
    }

    public synchronized void beginEvent() {
        recent.clear();
    }

    /** Each answer, and whether it was given during the last event. */
    public synchronized Map<Answer, Boolean> all() {
        Map<Answer, Boolean> all = new LinkedHashMap<>();
        answers.forEach(answer -> all.put(answer, recent.contains(answer)));
        return all;
    }
}
