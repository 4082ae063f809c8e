package bench;

interface IFilters {
    int addRule(String pattern, int action);
    int classify(String sender, String body);
    String rewrite(int rule, String text, String replacement);
    void setQuietHours(in int[] bounds);
}
