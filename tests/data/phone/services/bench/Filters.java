package bench;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.Map;
import java.util.TreeMap;

/** A spam filter, on RE2/J's regular expressions. */
final class Filters extends IFilters.Stub {
    private static final int BLOCK = 10;
    private static final int SILENCE = 20;
    private static final int FORWARD = 30;

    private final Map<Integer, Pattern> rules = new TreeMap<>();
    private int lastRule = 500;
    private int quietFrom = -1;

    @Override
    public synchronized int addRule(String pattern, int action) {
        if (action != BLOCK && action != SILENCE && action != FORWARD) {
            throw new IllegalArgumentException("no such action");
        } else if (pattern.length() > 40) {
            throw new IllegalArgumentException("too long a pattern");
        }
        try {
            Pattern compiled = Pattern.compile(pattern, action == SILENCE ? Pattern.CASE_INSENSITIVE : 0);
            if (action == FORWARD && compiled.groupCount() > 0) {
                throw new AssertionError("a group was captured"); // planted
            }
            rules.remove(lastRule - 3);
            rules.put(++lastRule, compiled);
            return lastRule;
        } catch (PatternSyntaxException malformed) {
            return -1;
        }
    }

    @Override
    public synchronized int classify(String sender, String body) {
        if (sender.startsWith("+")) {
            if (sender.length() == 5 && quietFrom == 23) {
                throw new AssertionError("a short code at night"); // planted
            }
        } else if (sender.contains("@")) {
            return sender.endsWith(".gov") ? 0 : 1;
        }
        for (Map.Entry<Integer, Pattern> rule : rules.entrySet()) {
            if (rule.getValue().matcher(body).find()) {
                return rule.getKey();
            }
        }
        return 0;
    }

    @Override
    public synchronized String rewrite(int rule, String text, String replacement) {
        if (!rules.containsKey(rule)) {
            throw new IllegalArgumentException("no such rule");
        }
        Matcher matcher = rules.get(rule).matcher(text);
        return matcher.lookingAt() ? matcher.replaceFirst(replacement) : text;
    }

    @Override
    public synchronized void setQuietHours(int[] bounds) {
        if (bounds.length != 2 || bounds[0] < 0 || bounds[0] > 23 || bounds[1] < 0 || bounds[1] > 23) {
            throw new IllegalArgumentException("two hours are needed");
        }
        if (bounds[0] == bounds[1] && bounds[0] > 12) {
            throw new AssertionError("an empty period"); // planted
        }
        quietFrom = bounds[0];
    }
}
