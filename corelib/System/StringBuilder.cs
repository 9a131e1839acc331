namespace System.Text;

public sealed partial class StringBuilder
{
    char[] buffer;
    int length;

    public StringBuilder() : this(16) { }
    public StringBuilder(int capacity) => buffer = new char[capacity];
    public StringBuilder(string value) : this() => Append(value);

    Span<char> Text => new Span<char>(buffer, 0, length);
    public override string ToString() => new string(Text);
    public string ToString(int startIndex, int length) => new string(Text.Slice(startIndex, length));

    [IndexerName("Chars")]
    public char this[int index] { get => Text[index]; set => Text[index] = value; }

    public int Length
    {
        get => length;
        set
        {
            if (value < 0) throw new ArgumentOutOfRangeException(nameof(value));
            if (value > length) Append('\0', value - length);
            length = value;
        }
    }

    /// Makes room for `count` more characters, and gives that room.
    Span<char> Extend(int count)
    {
        if (count > buffer.Length - length) Array.Resize(ref buffer, Math.Max(checked(length + count), 2 * buffer.Length));
        Span<char> room = new Span<char>(buffer, length, count);
        length += count;
        return room;
    }

    public StringBuilder Append(char value)
    {
        if (length == buffer.Length) return Append(value, 1);
        buffer[length++] = value;
        return this;
    }

    public StringBuilder Append(char value, int repeatCount) { Extend(repeatCount).Fill(value); return this; }
    public StringBuilder Append(ReadOnlySpan<char> value) { value.CopyTo(Extend(value.Length)); return this; }
    public StringBuilder Append(string value) => Append((ReadOnlySpan<char>)value);
    public StringBuilder Append(char[] value) => Append(new ReadOnlySpan<char>(value));
    public StringBuilder Append(object value) => Append(value?.ToString());
    public StringBuilder Append(StringBuilder value) => Append(value?.ToString());
    public StringBuilder Append(bool value) => Append(value.ToString());
    public StringBuilder Append(sbyte value) => Append(value.ToString());
    public StringBuilder Append(byte value) => Append(value.ToString());
    public StringBuilder Append(short value) => Append(value.ToString());
    public StringBuilder Append(ushort value) => Append(value.ToString());
    public StringBuilder Append(int value) => Append(value.ToString());
    public StringBuilder Append(uint value) => Append(value.ToString());
    public StringBuilder Append(long value) => Append(value.ToString());
    public StringBuilder Append(ulong value) => Append(value.ToString());
    public StringBuilder Append(float value) => Append(value.ToString());
    public StringBuilder Append(double value) => Append(value.ToString());
    public StringBuilder AppendLine() => Append('\n');
    public StringBuilder AppendLine(string value) => Append(value).AppendLine();

    public StringBuilder AppendJoin(string separator, params object[] values)
    {
        for (int i = 0; i < values.Length; i++) Append(i == 0 ? null : separator).Append(values[i]);
        return this;
    }

    public StringBuilder Clear() { length = 0; return this; }
    public StringBuilder Insert(int index, char value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, string value) => Become(ToString().Insert(index, value));
    public StringBuilder Remove(int startIndex, int length) => Become(ToString().Remove(startIndex, length));
    public StringBuilder Replace(char oldChar, char newChar) => Become(ToString().Replace(oldChar, newChar));
    public StringBuilder Replace(string oldValue, string newValue) => Become(ToString().Replace(oldValue, newValue));
    StringBuilder Become(string text) => Clear().Append(text);

    public StringBuilder AppendFormat(string format, object arg0) => AppendFormat(format, new[] { arg0 });
    public StringBuilder AppendFormat(string format, object arg0, object arg1) => AppendFormat(format, new[] { arg0, arg1 });
    public StringBuilder AppendFormat(string format, object arg0, object arg1, object arg2) => AppendFormat(format, new[] { arg0, arg1, arg2 });
    public StringBuilder AppendFormat(string format, params object[] args) => AppendFormat(format, new ReadOnlySpan<object>(args));

    public StringBuilder AppendFormat(string format, params ReadOnlySpan<object> args)
    {
        ArgumentNullException.ThrowIfNull(format);
        for (int i = 0; i < format.Length; i++)
        {
            char c = format[i];
            if (c != '{' && c != '}') Append(c);
            else if (i + 1 < format.Length && format[i + 1] == c) Append(format[++i]);
            else
            {
                int close = format.IndexOf('}', i);
                if (close <= i) throw BadFormat();
                AppendItem(format.Substring(i + 1, close - i - 1), args);
                i = close;
            }
        }
        return this;
    }

    /// `item` is `index[,alignment][:format]`.
    void AppendItem(string item, ReadOnlySpan<object> args)
    {
        string format = SplitOff(ref item, ':'), width = SplitOff(ref item, ',');
        if (!int.TryParse(item, out int index) || !int.TryParse(width ?? "0", out int alignment)) throw BadFormat();
        if ((uint)index >= (uint)args.Length)
            throw new FormatException("Index (zero based) must be greater than or equal to zero and less than the size of the argument list.");
        string text = (args[index] is IFormattable value ? value.ToString(format, null) : args[index]?.ToString()) ?? "";
        Append(alignment < 0 ? text.PadRight(-alignment) : text.PadLeft(alignment));
    }

    static string SplitOff(ref string text, char mark)
    {
        int at = text.IndexOf(mark);
        if (at < 0) return null;
        string tail = text.Substring(at + 1);
        text = text.Substring(0, at);
        return tail;
    }

    static Exception BadFormat() => new FormatException("Input string was not in a correct format.");
}
