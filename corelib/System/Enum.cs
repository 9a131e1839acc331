namespace System;

public abstract class Enum : ValueType, IComparable, IConvertible, IFormattable
{
    /// The value, widened as its underlying type would be.
    internal extern ulong Bits { [MethodImpl(InternalCall)] get; }
    object Underlying => ToObject(GetUnderlyingType(GetType()), (long)Bits);

    [MethodImpl(InternalCall)] public static extern Type GetUnderlyingType(Type enumType);
    [MethodImpl(InternalCall)] public static extern object ToObject(Type enumType, long value);
    /// In the order of their values, taken as unsigned.
    [MethodImpl(InternalCall)] public static extern string[] GetNames(Type enumType);
    [MethodImpl(InternalCall)] static extern ulong[] GetBits(Type enumType);
    [MethodImpl(InternalCall)] static extern bool IsFlags(Type enumType);

    public static object ToObject(Type enumType, sbyte value) => ToObject(enumType, (int)value);
    public static object ToObject(Type enumType, short value) => ToObject(enumType, (int)value);
    public static object ToObject(Type enumType, ushort value) => ToObject(enumType, (int)value);
    public static object ToObject(Type enumType, int value) => ToObject(enumType, (long)value);
    public static string[] GetNames<TEnum>() where TEnum : struct, Enum => GetNames(typeof(TEnum));
    public static TEnum[] GetValues<TEnum>() where TEnum : struct, Enum => (TEnum[])GetValues(typeof(TEnum));
    public static TEnum Parse<TEnum>(string value) where TEnum : struct => (TEnum)Parse(typeof(TEnum), value);
    public static bool IsDefined(Type enumType, object value) =>
        value is string name ? Array.IndexOf(GetNames(enumType), name) >= 0 : GetName(enumType, value) != null;

    public static Array GetValues(Type enumType)
    {
        ulong[] bits = GetBits(enumType);
        Array values = Array.CreateInstance(enumType, bits.Length);
        for (int i = 0; i < bits.Length; i++) values.SetValue(ToObject(enumType, (long)bits[i]), i);
        return values;
    }

    public static string GetName(Type enumType, object value)
    {
        int index = Array.IndexOf(GetBits(enumType), (ulong)Convert.ToInt64(value));
        return index < 0 ? null : GetNames(enumType)[index];
    }

    public static string GetName<TEnum>(TEnum value) where TEnum : struct, Enum => GetName(typeof(TEnum), value);
    public static bool IsDefined<TEnum>(TEnum value) where TEnum : struct, Enum => GetName(value) != null;
    public static string Format(Type enumType, object value, string format) => ((Enum)ToObject(enumType, value)).ToString(format);
    public TypeCode GetTypeCode() => Type.GetTypeCode(GetType());
    public static object ToObject(Type enumType, object value) => ToObject(enumType, Convert.ToInt64(value));
    public static object ToObject(Type enumType, byte value) => ToObject(enumType, (long)value);
    public static object ToObject(Type enumType, uint value) => ToObject(enumType, (long)value);
    public static object ToObject(Type enumType, ulong value) => ToObject(enumType, (long)value);
    public static TEnum Parse<TEnum>(string value, bool ignoreCase) where TEnum : struct => (TEnum)Parse(typeof(TEnum), value, ignoreCase);
    public static object Parse(Type enumType, string value) => Parse(enumType, value, ignoreCase: false);
    public static TEnum Parse<TEnum>(ReadOnlySpan<char> value) where TEnum : struct => Parse<TEnum>(value.ToString());
    public static bool TryParse<TEnum>(ReadOnlySpan<char> value, out TEnum result) where TEnum : struct => TryParse(value.ToString(), out result);
    public static bool TryParse<TEnum>(string value, out TEnum result) where TEnum : struct => TryParse(value, ignoreCase: false, out result);
    public static bool TryParse(Type enumType, string value, out object result) => TryParse(enumType, value, ignoreCase: false, out result);

    public static object Parse(Type enumType, string value, bool ignoreCase)
    {
        ArgumentNullException.ThrowIfNull(value);
        if (string.IsNullOrWhiteSpace(value)) throw new ArgumentException("Must specify valid information for parsing in the string.", nameof(value));
        return TryParse(enumType, value, ignoreCase, out object result) ? result : throw new ArgumentException("Requested value '" + value + "' was not found.");
    }

    public static bool TryParse<TEnum>(string value, bool ignoreCase, out TEnum result) where TEnum : struct
    {
        bool found = TryParse(typeof(TEnum), value, ignoreCase, out object boxed);
        result = found ? (TEnum)boxed : default;
        return found;
    }

    public static bool TryParse(Type enumType, string value, bool ignoreCase, out object result)
    {
        result = null;
        var comparison = ignoreCase ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;
        if (!long.TryParse(value, out long bits))
            foreach (string name in (value ?? "").Split(',', StringSplitOptions.TrimEntries))
            {
                int index = Array.FindIndex(GetNames(enumType), known => known.Equals(name, comparison));
                if (index < 0) return false;
                bits |= (long)GetBits(enumType)[index];
            }
        result = ToObject(enumType, bits);
        return true;
    }

    public override string ToString() => GetName(GetType(), this) ?? (IsFlags(GetType()) ? FlagNames() : null) ?? Underlying.ToString();
    public string ToString(string format, IFormatProvider provider) => ToString(format);

    public string ToString(string format) => format?.ToUpper() switch
    {
        null or "" or "G" => ToString(),
        "D" => Underlying.ToString(),
        "F" => FlagNames() ?? ToString(),
        "X" => ((IFormattable)Underlying).ToString("X" + 2 * RuntimeHelpers.SizeOf(GetType().TypeHandle), null),
        _ => throw new FormatException("Format specifier was invalid."),
    };

    /// Null if some bit has no name.
    string FlagNames()
    {
        string[] names = GetNames(GetType());
        ulong[] flags = GetBits(GetType());
        ulong rest = Bits;
        string text = null;
        for (int i = flags.Length - 1; i >= 0; i--)
        {
            if (flags[i] == 0 || (rest & flags[i]) != flags[i]) continue;
            rest &= ~flags[i];
            text = text == null ? names[i] : names[i] + ", " + text;
        }
        return rest == 0 ? text : null;
    }

    public bool HasFlag(Enum flag) => flag.GetType() == GetType() ? (Bits & flag.Bits) == flag.Bits
        : throw new ArgumentException($"The argument type, '{flag.GetType()}', is not the same as the enum type '{GetType()}'.");

    public override bool Equals(object obj) => obj is Enum other && other.GetType() == GetType() && other.Bits == Bits;
    public override int GetHashCode() => Underlying.GetHashCode();

    public int CompareTo(object target) => target == null || target.GetType() == GetType() ? ((IComparable)Underlying).CompareTo(((Enum)target)?.Underlying)
        : throw new ArgumentException($"Object must be the same type as the enum. The type passed in was '{target.GetType()}'; the enum type was '{GetType()}'.");
}
