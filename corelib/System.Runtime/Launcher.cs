namespace System.Runtime;

static class Launcher
{
    /// How jitview shows the result of a method that the user started.
    static string Display(object value)
    {
        if (value is not Array array) return value?.ToString() ?? "null";
        var text = new Text.StringBuilder("[");
        foreach (object element in array)
            text.Append(text.Length > 1 ? ", " : "").Append(element is string ? "\"" + element + "\"" : Display(element));
        return text.Append(']').ToString();
    }
}
