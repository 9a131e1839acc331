// Strings made from other strings.
using System.Collections.Generic;

namespace System;

[Flags]
public enum StringSplitOptions { None = 0, RemoveEmptyEntries = 1, TrimEntries = 2 }

public sealed partial class String
{
    public string Substring(int startIndex) => Substring(startIndex, Length - startIndex);

    public string Substring(int startIndex, int length)
    {
        if ((ulong)(uint)startIndex + (uint)length > (uint)Length) ThrowBadSubstring(startIndex, length);
        return length == Length ? this : Create(ref Unsafe.Add(ref _firstChar, startIndex), length);
    }

    void ThrowBadSubstring(int startIndex, int length)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(startIndex);
        if (startIndex > Length) throw new ArgumentOutOfRangeException(nameof(startIndex), "startIndex cannot be larger than length of string.");
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        throw new ArgumentOutOfRangeException(nameof(length), "Index and length must refer to a location within the string.");
    }

    public string Insert(int startIndex, string value)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan((uint)startIndex, (uint)Length, nameof(startIndex));
        return this[..startIndex] + Required(value) + this[startIndex..];
    }

    public string Remove(int startIndex)
    {
        if ((uint)startIndex > (uint)Length) ThrowBadSubstring(startIndex, 0);
        return this[..startIndex];
    }

    public string Remove(int startIndex, int count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(startIndex);
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(count, Length - startIndex);
        return this[..startIndex] + this[(startIndex + count)..];
    }

    public string PadLeft(int totalWidth) => PadLeft(totalWidth, ' ');
    public string PadRight(int totalWidth) => PadRight(totalWidth, ' ');
    public string PadLeft(int totalWidth, char paddingChar) => Padding(totalWidth, paddingChar) + this;
    public string PadRight(int totalWidth, char paddingChar) => this + Padding(totalWidth, paddingChar);

    string Padding(int totalWidth, char paddingChar)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(totalWidth);
        return Ctor(paddingChar, Math.Max(totalWidth - Length, 0));
    }

    public string Trim() => Ctor(this.AsSpan().Trim());
    public string TrimStart() => Ctor(this.AsSpan().TrimStart());
    public string TrimEnd() => Ctor(this.AsSpan().TrimEnd());
    public string Trim(char trimChar) => Ctor(this.AsSpan().Trim(trimChar));
    public string TrimStart(char trimChar) => Ctor(this.AsSpan().TrimStart(trimChar));
    public string TrimEnd(char trimChar) => Ctor(this.AsSpan().TrimEnd(trimChar));
    public string Trim(params char[] trimChars) => Ctor(this.AsSpan().Trim(trimChars));
    public string TrimStart(params char[] trimChars) => Ctor(this.AsSpan().TrimStart(trimChars));
    public string TrimEnd(params char[] trimChars) => Ctor(this.AsSpan().TrimEnd(trimChars));

    [MethodImpl(InternalCall)] public extern string ToUpper();
    [MethodImpl(InternalCall)] public extern string ToLower();
    public string ToUpperInvariant() => ToUpper();
    public string ToLowerInvariant() => ToLower();
    public string ToUpper(Globalization.CultureInfo culture) => ToUpper();
    public string ToLower(Globalization.CultureInfo culture) => ToLower();

    public string Replace(char oldChar, char newChar)
    {
        if (!Contains(oldChar)) return this;
        string result = Create(ref _firstChar, Length);
        foreach (ref char unit in result.Units)
            if (unit == oldChar) unit = newChar;
        return result;
    }

    public string Replace(string oldValue, string newValue) => Replace(oldValue, newValue, StringComparison.Ordinal);
    public string ReplaceLineEndings() => ReplaceLineEndings("\n");
    public string ReplaceLineEndings(string replacementText) => Join(replacementText, Split(["\r\n", "\r", "\n", "\f", "\x85", "\u2028", "\u2029"], 0));

    public string Replace(string oldValue, string newValue, StringComparison comparisonType)
    {
        ArgumentException.ThrowIfNullOrEmpty(oldValue);
        string text = Fold(this, comparisonType), wanted = Fold(oldValue, comparisonType);
        var result = new Text.StringBuilder(Length);
        int start = 0;
        for (int found; (found = text.Find(wanted, start)) >= 0; start = found + wanted.Length) result.Append(Units[start..found]).Append(newValue);
        return result.Append(Units[start..]).ToString();
    }

    public string[] Split(char separator, StringSplitOptions options = 0) => options == 0 ? SplitAtEach(separator) : Split(separator, int.MaxValue, options);
    public string[] Split(char separator, int count, StringSplitOptions options = 0) => Split(separator.ToString(), count, options);
    public string[] Split(string separator, StringSplitOptions options = 0) => Split(separator, int.MaxValue, options);
    public string[] Split(string separator, int count, StringSplitOptions options = 0) => Split(new[] { separator }, count, options);
    public string[] Split(params char[] separator) => separator is [char only] ? SplitAtEach(only) : Split(separator, int.MaxValue, 0);
    public string[] Split(params ReadOnlySpan<char> separator) => Split(separator.ToArray());
    public string[] Split(char[] separator, int count) => Split(separator, count, 0);
    public string[] Split(char[] separator, StringSplitOptions options) => Split(separator, int.MaxValue, options);
    public string[] Split(char[] separator, int count, StringSplitOptions options) => Split(Array.ConvertAll(separator ?? [], char.ToString), count, options);
    public string[] Split(string[] separator, StringSplitOptions options) => Split(separator, int.MaxValue, options);

    public string[] Split(string[] separator, int count, StringSplitOptions options)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        var parts = new List<string>();
        int start = 0;
        for (int at = 0; at < Length && count > 1;)
        {
            int width = SeparatorAt(at, separator);
            if (width == 0) { at++; continue; }
            if (Part(this[start..at], options) is { } part)
            {
                // The last part allowed takes all the rest.
                if (parts.Count == count - 1) break;
                parts.Add(part);
            }
            start = at += width;
        }
        if (count > 0 && Part(this[start..], options) is { } last) parts.Add(last);
        return parts.ToArray();
    }

    string[] SplitAtEach(char separator)
    {
        int count = 1, start = 0;
        foreach (char unit in Units) count += unit == separator ? 1 : 0;
        var parts = new string[count];
        for (int part = 0; part < count - 1; part++) start += (parts[part] = this[start..IndexOf(separator, start)]).Length + 1;
        parts[^1] = this[start..];
        return parts;
    }

    /// The length of the separator there, or zero. No separators means white space.
    int SeparatorAt(int at, string[] separators)
    {
        if (separators is null or []) return char.IsWhiteSpace(this[at]) ? 1 : 0;
        foreach (string separator in separators)
            if (!IsNullOrEmpty(separator) && separator[0] == this[at] && separator.Length <= Length - at && HasAt(at, separator, StringComparison.Ordinal)) return separator.Length;
        return 0;
    }

    static string Part(string text, StringSplitOptions options)
    {
        if ((options & StringSplitOptions.TrimEntries) != 0) text = text.Trim();
        return text.Length == 0 && (options & StringSplitOptions.RemoveEmptyEntries) != 0 ? null : text;
    }
}
