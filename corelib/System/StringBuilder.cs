using System.Collections.Generic;

namespace System.Text;

public sealed partial class StringBuilder
{
    char[] buffer;
    int length;

    public StringBuilder() : this(16) { }
    public StringBuilder(int capacity) => buffer = new char[capacity];
    public StringBuilder(string value) : this() => Append(value);
    public StringBuilder(string value, int capacity) : this(capacity) => Append(value);

    public int Capacity { get => buffer.Length; set => Array.Resize(ref buffer, value >= length ? value : throw new ArgumentOutOfRangeException(nameof(value))); }
    public int EnsureCapacity(int capacity) => Capacity = Math.Max(capacity, Capacity);
    public bool Equals(StringBuilder sb) => ToString() == sb?.ToString();
    public void CopyTo(int sourceIndex, Span<char> destination, int count) => Text.Slice(sourceIndex, count).CopyTo(destination);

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
    [MethodImpl(AggressiveInlining)]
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
    public StringBuilder Append(decimal value) => Append(value.ToString());
    public StringBuilder Append(string value, int startIndex, int count) => Append(value.AsSpan(startIndex, count));
    public StringBuilder Append(char[] value, int startIndex, int charCount) => Append(value.AsSpan(startIndex, charCount));
    public StringBuilder AppendLine() => Append('\n');
    public StringBuilder AppendLine(string value) => Append(value).AppendLine();

    public StringBuilder AppendJoin<T>(string separator, IEnumerable<T> values)
    {
        ArgumentNullException.ThrowIfNull(values);
        string before = null;
        foreach (T value in values)
        {
            Append(before).Append(value?.ToString());
            before = separator;
        }
        return this;
    }

    public StringBuilder AppendJoin<T>(char separator, IEnumerable<T> values) => AppendJoin(separator.ToString(), values);
    public StringBuilder AppendJoin(string separator, params string[] values) => AppendJoin<string>(separator, values);
    public StringBuilder AppendJoin(string separator, params ReadOnlySpan<string> values) => AppendJoin<string>(separator, values.ToArray());
    public StringBuilder AppendJoin(string separator, params object[] values) => AppendJoin<object>(separator, values);
    public StringBuilder AppendJoin(string separator, params ReadOnlySpan<object> values) => AppendJoin<object>(separator, values.ToArray());
    public StringBuilder AppendJoin(char separator, params string[] values) => AppendJoin<string>(separator, values);
    public StringBuilder AppendJoin(char separator, params ReadOnlySpan<string> values) => AppendJoin<string>(separator, values.ToArray());
    public StringBuilder AppendJoin(char separator, params object[] values) => AppendJoin<object>(separator, values);
    public StringBuilder AppendJoin(char separator, params ReadOnlySpan<object> values) => AppendJoin<object>(separator, values.ToArray());

    public StringBuilder Clear() { length = 0; return this; }
    public StringBuilder Insert(int index, char value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, bool value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, int value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, uint value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, long value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, ulong value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, double value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, object value) => Insert(index, value?.ToString());
    public StringBuilder Insert(int index, ReadOnlySpan<char> value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, char[] value) => Insert(index, new string(value));
    public StringBuilder Insert(int index, string value, int count) => Insert(index, string.Concat(Linq.Enumerable.Repeat(value, count)));
    public StringBuilder Insert(int index, string value) => Become(ToString().Insert(index, value ?? ""));
    public StringBuilder Remove(int startIndex, int length) => Become(ToString().Remove(startIndex, length));
    public StringBuilder Replace(char oldChar, char newChar) => Become(ToString().Replace(oldChar, newChar));
    public StringBuilder Replace(string oldValue, string newValue) => Become(ToString().Replace(oldValue, newValue));
    StringBuilder Become(string text) => Clear().Append(text);

    public StringBuilder AppendFormat(string format, object arg0) => AppendFormat(format, new[] { arg0 });
    public StringBuilder AppendFormat(string format, object arg0, object arg1) => AppendFormat(format, new[] { arg0, arg1 });
    public StringBuilder AppendFormat(string format, object arg0, object arg1, object arg2) => AppendFormat(format, new[] { arg0, arg1, arg2 });
    public StringBuilder AppendFormat(string format, params object[] args) => AppendFormat(format, new ReadOnlySpan<object>(args));
    public StringBuilder AppendFormat(IFormatProvider provider, string format, object arg0) => AppendFormat(format, arg0);
    public StringBuilder AppendFormat(IFormatProvider provider, string format, object arg0, object arg1) => AppendFormat(format, arg0, arg1);
    public StringBuilder AppendFormat(IFormatProvider provider, string format, object arg0, object arg1, object arg2) => AppendFormat(format, arg0, arg1, arg2);
    public StringBuilder AppendFormat(IFormatProvider provider, string format, params ReadOnlySpan<object> args) => AppendFormat(format, args);
    public StringBuilder AppendFormat(IFormatProvider provider, string format, params object[] args) => AppendFormat(format, args);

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
                if (c == '}') throw BadFormat($" Failure to parse near offset {i + 1}. Unexpected closing brace without a corresponding opening brace.");
                if (close < 0) throw BadFormat($" Failure to parse near offset {format.Length}. Format item ends prematurely.");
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
        AppendValue(args[index], alignment, format);
    }

    static string SplitOff(ref string text, char mark)
    {
        int at = text.IndexOf(mark);
        if (at < 0) return null;
        string tail = text.Substring(at + 1);
        text = text.Substring(0, at);
        return tail;
    }

    static Exception BadFormat(string reason = "") => new FormatException("Input string was not in a correct format." + reason);
}
