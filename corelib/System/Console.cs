namespace System;

public static class Console
{
    static IO.TextWriter redirected;
    static IO.TextWriter StandardOut => field ??= new StandardWriter(isError: false);

    public static IO.TextWriter Out => redirected ?? StandardOut;
    public static void SetOut(IO.TextWriter newOut) => redirected = newOut ?? throw new ArgumentNullException(nameof(newOut));
    /// Output is UTF-8 whatever this is set to.
    public static Text.Encoding OutputEncoding { get => Text.Encoding.UTF8; set { } }
    public static IO.TextWriter Error { get => field ??= new StandardWriter(isError: true); private set; }
    public static void SetError(IO.TextWriter newError) => Error = newError ?? throw new ArgumentNullException(nameof(newError));
    public static IO.TextReader In { get => field ??= new StandardReader(); private set; }
    public static void SetIn(IO.TextReader newIn) => In = newIn ?? throw new ArgumentNullException(nameof(newIn));
    public static string ReadLine() => In.ReadLine();

    // Colours are not shown.
    public static ConsoleColor ForegroundColor { get; set; }
    public static ConsoleColor BackgroundColor { get; set; }
    public static void ResetColor() { }

    [MethodImpl(InternalCall)] static extern string ReadText();
    [MethodImpl(InternalCall)] static extern void WriteText(string text, bool isError);

    [MethodImpl(NoInlining)] public static void Write(string value)
    {
        if (redirected == null) WriteText(value, isError: false);
        else redirected.Write(value);
    }

    [MethodImpl(NoInlining)] public static void Write(bool value) => Write(value.ToString());
    [MethodImpl(NoInlining)] public static void Write(char value) => Write(value.ToString());
    [MethodImpl(NoInlining)] public static void Write(int value) => Write(value.ToString());
    [MethodImpl(NoInlining)] public static void Write(uint value) => Write(value.ToString());
    [MethodImpl(NoInlining)] public static void Write(long value) => Write(value.ToString());
    [MethodImpl(NoInlining)] public static void Write(ulong value) => Write(value.ToString());
    [MethodImpl(NoInlining)] public static void Write(float value) => Write(value.ToString());
    [MethodImpl(NoInlining)] public static void Write(double value) => Write(value.ToString());
    [MethodImpl(NoInlining)] public static void Write(decimal value) => Write(value.ToString());
    [MethodImpl(NoInlining)] public static void Write(char[] buffer) => Write(new string(buffer));
    [MethodImpl(NoInlining)] public static void Write(ReadOnlySpan<char> value) => Write(new string(value));
    [MethodImpl(NoInlining)] public static void Write(object value) => Write(value?.ToString());
    [MethodImpl(NoInlining)] public static void Write(string format, object arg0) => Write(string.Format(format, arg0));
    [MethodImpl(NoInlining)] public static void Write(string format, object arg0, object arg1) => Write(string.Format(format, arg0, arg1));
    [MethodImpl(NoInlining)] public static void Write(string format, object arg0, object arg1, object arg2) => Write(string.Format(format, arg0, arg1, arg2));
    [MethodImpl(NoInlining)] public static void Write(string format, params object[] arg) => Write(string.Format(format, arg));
    [MethodImpl(NoInlining)] public static void Write(string format, params ReadOnlySpan<object> arg) => Write(string.Format(format, arg));

    [MethodImpl(NoInlining)] public static void WriteLine() => Write(redirected == null ? "\n" : redirected.NewLine);
    [MethodImpl(NoInlining)] public static void WriteLine(string value) { Write(value); WriteLine(); }
    [MethodImpl(NoInlining)] public static void WriteLine(bool value) => WriteLine(value.ToString());
    [MethodImpl(NoInlining)] public static void WriteLine(char value) => WriteLine(value.ToString());
    [MethodImpl(NoInlining)] public static void WriteLine(int value) => WriteLine(value.ToString());
    [MethodImpl(NoInlining)] public static void WriteLine(uint value) => WriteLine(value.ToString());
    [MethodImpl(NoInlining)] public static void WriteLine(long value) => WriteLine(value.ToString());
    [MethodImpl(NoInlining)] public static void WriteLine(ulong value) => WriteLine(value.ToString());
    [MethodImpl(NoInlining)] public static void WriteLine(float value) => WriteLine(value.ToString());
    [MethodImpl(NoInlining)] public static void WriteLine(double value) => WriteLine(value.ToString());
    [MethodImpl(NoInlining)] public static void WriteLine(decimal value) => WriteLine(value.ToString());
    [MethodImpl(NoInlining)] public static void WriteLine(char[] buffer) => WriteLine(new string(buffer));
    [MethodImpl(NoInlining)] public static void WriteLine(ReadOnlySpan<char> value) => WriteLine(new string(value));
    [MethodImpl(NoInlining)] public static void WriteLine(object value) => WriteLine(value?.ToString());
    [MethodImpl(NoInlining)] public static void WriteLine(string format, object arg0) => WriteLine(string.Format(format, arg0));
    [MethodImpl(NoInlining)] public static void WriteLine(string format, object arg0, object arg1) => WriteLine(string.Format(format, arg0, arg1));
    [MethodImpl(NoInlining)] public static void WriteLine(string format, object arg0, object arg1, object arg2) => WriteLine(string.Format(format, arg0, arg1, arg2));
    [MethodImpl(NoInlining)] public static void WriteLine(string format, params object[] arg) => WriteLine(string.Format(format, arg));
    [MethodImpl(NoInlining)] public static void WriteLine(string format, params ReadOnlySpan<object> arg) => WriteLine(string.Format(format, arg));

    sealed class StandardReader : IO.TextReader
    {
        public override string ReadLine() => ReadText();

        public override string ReadToEnd()
        {
            var text = new Text.StringBuilder();
            while (ReadText() is { } line) text.Append(line).Append('\n');
            return text.ToString();
        }
    }

    sealed class StandardWriter(bool isError) : IO.TextWriter
    {
        public override void Write(char value) => Write(value.ToString());
        public override void Write(string value) => WriteText(value, isError);
    }
}

public enum ConsoleColor { Black, DarkBlue, DarkGreen, DarkCyan, DarkRed, DarkMagenta, DarkYellow, Gray, DarkGray, Blue, Green, Cyan, Red, Magenta, Yellow, White }
