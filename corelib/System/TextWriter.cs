namespace System.IO;

public abstract class TextReader : IDisposable
{
    public abstract string ReadLine();
    public abstract string ReadToEnd();
    public void Dispose() { }
}

public class StringReader(string s) : TextReader
{
    int position;

    public override string ReadToEnd() => s[Threading.Interlocked.Exchange(ref position, s.Length)..];

    public override string ReadLine()
    {
        if (position == s.Length) return null;
        int start = position, end = s.IndexOfAny(['\r', '\n'], start);
        if (end < 0) return ReadToEnd();
        position = end + (s.AsSpan(end).StartsWith("\r\n") ? 2 : 1);
        return s[start..end];
    }
}

public class StringWriter(Text.StringBuilder sb) : TextWriter
{
    public StringWriter() : this(new Text.StringBuilder()) { }
    public StringWriter(IFormatProvider formatProvider) : this() { }
    public virtual Text.StringBuilder GetStringBuilder() => sb;
    public override void Write(char value) => sb.Append(value);
    public override void Write(string value) => sb.Append(value);
    public override string ToString() => sb.ToString();
}

public abstract class TextWriter : IDisposable
{
    public virtual void Flush() { }
    public virtual void Close() => Dispose();
    public void Dispose() => Dispose(true);
    protected virtual void Dispose(bool disposing) { }
    public virtual string NewLine { get => field ?? "\n"; set; }
    public virtual Text.Encoding Encoding => Text.Encoding.UTF8;
    public static readonly TextWriter Null = new NullWriter();
    sealed class NullWriter : TextWriter { }

    public virtual void Write(char value) { }

    public virtual void Write(string value)
    {
        for (int i = 0; i < value?.Length; i++) Write(value[i]);
    }

    public virtual void Write(bool value) => Write(value.ToString());
    public virtual void Write(int value) => Write(value.ToString());
    public virtual void Write(uint value) => Write(value.ToString());
    public virtual void Write(long value) => Write(value.ToString());
    public virtual void Write(ulong value) => Write(value.ToString());
    public virtual void Write(float value) => Write(value.ToString());
    public virtual void Write(double value) => Write(value.ToString());
    public virtual void Write(decimal value) => Write(value.ToString());
    public virtual void Write(ReadOnlySpan<char> buffer) => Write(new string(buffer));
    public virtual void Write(Text.StringBuilder value) => Write(value?.ToString());
    public virtual void Write(char[] buffer, int index, int count) => Write(new string(buffer, index, count));
    public virtual void Write(char[] buffer) => Write(new string(buffer));
    public virtual void Write(object value) => Write(value?.ToString());
    public virtual void Write(string format, object arg0) => Write(string.Format(format, arg0));
    public virtual void Write(string format, object arg0, object arg1) => Write(string.Format(format, arg0, arg1));
    public virtual void Write(string format, object arg0, object arg1, object arg2) => Write(string.Format(format, arg0, arg1, arg2));
    public virtual void Write(string format, params object[] arg) => Write(string.Format(format, arg));
    public virtual void Write(string format, params ReadOnlySpan<object> arg) => Write(string.Format(format, arg));

    public virtual void WriteLine() => Write(NewLine);
    public virtual void WriteLine(string value) { Write(value); WriteLine(); }
    public virtual void WriteLine(bool value) => WriteLine(value.ToString());
    public virtual void WriteLine(char value) => WriteLine(value.ToString());
    public virtual void WriteLine(int value) => WriteLine(value.ToString());
    public virtual void WriteLine(uint value) => WriteLine(value.ToString());
    public virtual void WriteLine(long value) => WriteLine(value.ToString());
    public virtual void WriteLine(ulong value) => WriteLine(value.ToString());
    public virtual void WriteLine(float value) => WriteLine(value.ToString());
    public virtual void WriteLine(double value) => WriteLine(value.ToString());
    public virtual void WriteLine(decimal value) => WriteLine(value.ToString());
    public virtual void WriteLine(ReadOnlySpan<char> buffer) => WriteLine(new string(buffer));
    public virtual void WriteLine(Text.StringBuilder value) => WriteLine(value?.ToString());
    public virtual void WriteLine(char[] buffer) => WriteLine(new string(buffer));
    public virtual void WriteLine(object value) => WriteLine(value?.ToString());
    public virtual void WriteLine(string format, object arg0) => WriteLine(string.Format(format, arg0));
    public virtual void WriteLine(string format, object arg0, object arg1) => WriteLine(string.Format(format, arg0, arg1));
    public virtual void WriteLine(string format, object arg0, object arg1, object arg2) => WriteLine(string.Format(format, arg0, arg1, arg2));
    public virtual void WriteLine(string format, params object[] arg) => WriteLine(string.Format(format, arg));
    public virtual void WriteLine(string format, params ReadOnlySpan<object> arg) => WriteLine(string.Format(format, arg));
}
