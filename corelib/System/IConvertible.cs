namespace System;

public enum TypeCode { Empty, Object, DBNull, Boolean, Char, SByte, Byte, Int16, UInt16, Int32, UInt32, Int64, UInt64, Single, Double, Decimal, DateTime, String = 18 }

/// The bodies serve the primitives, strings and enums, all of which Convert knows.
public interface IConvertible
{
    TypeCode GetTypeCode() => Type.GetTypeCode(GetType());
    string ToString(IFormatProvider provider) => ToString();
    object ToType(Type conversionType, IFormatProvider provider) => Convert.ChangeType(this, conversionType, provider);

    /// An integer or an enum as a long, unless it needs a ulong. Any other value as it is.
    private object Widened => this switch
    {
        Enum e => GetTypeCode() == TypeCode.UInt64 ? (object)e.Bits : (long)e.Bits,
        sbyte v => (long)v, byte v => (long)v, short v => (long)v, ushort v => (long)v, int v => (long)v, uint v => (long)v,
        _ => this,
    };

    bool ToBoolean(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToBoolean(v), ulong v => Convert.ToBoolean(v), float v => Convert.ToBoolean(v), double v => Convert.ToBoolean(v),
        decimal v => Convert.ToBoolean(v), bool v => Convert.ToBoolean(v), char v => Convert.ToBoolean(v), var v => Convert.ToBoolean((string)v),
    };

    char ToChar(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToChar(v), ulong v => Convert.ToChar(v), float v => Convert.ToChar(v), double v => Convert.ToChar(v),
        decimal v => Convert.ToChar(v), bool v => Convert.ToChar(v), char v => Convert.ToChar(v), var v => Convert.ToChar((string)v),
    };

    sbyte ToSByte(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToSByte(v), ulong v => Convert.ToSByte(v), float v => Convert.ToSByte(v), double v => Convert.ToSByte(v),
        decimal v => Convert.ToSByte(v), bool v => Convert.ToSByte(v), char v => Convert.ToSByte(v), var v => Convert.ToSByte((string)v),
    };

    byte ToByte(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToByte(v), ulong v => Convert.ToByte(v), float v => Convert.ToByte(v), double v => Convert.ToByte(v),
        decimal v => Convert.ToByte(v), bool v => Convert.ToByte(v), char v => Convert.ToByte(v), var v => Convert.ToByte((string)v),
    };

    short ToInt16(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToInt16(v), ulong v => Convert.ToInt16(v), float v => Convert.ToInt16(v), double v => Convert.ToInt16(v),
        decimal v => Convert.ToInt16(v), bool v => Convert.ToInt16(v), char v => Convert.ToInt16(v), var v => Convert.ToInt16((string)v),
    };

    ushort ToUInt16(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToUInt16(v), ulong v => Convert.ToUInt16(v), float v => Convert.ToUInt16(v), double v => Convert.ToUInt16(v),
        decimal v => Convert.ToUInt16(v), bool v => Convert.ToUInt16(v), char v => Convert.ToUInt16(v), var v => Convert.ToUInt16((string)v),
    };

    int ToInt32(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToInt32(v), ulong v => Convert.ToInt32(v), float v => Convert.ToInt32(v), double v => Convert.ToInt32(v),
        decimal v => Convert.ToInt32(v), bool v => Convert.ToInt32(v), char v => Convert.ToInt32(v), var v => Convert.ToInt32((string)v),
    };

    uint ToUInt32(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToUInt32(v), ulong v => Convert.ToUInt32(v), float v => Convert.ToUInt32(v), double v => Convert.ToUInt32(v),
        decimal v => Convert.ToUInt32(v), bool v => Convert.ToUInt32(v), char v => Convert.ToUInt32(v), var v => Convert.ToUInt32((string)v),
    };

    long ToInt64(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToInt64(v), ulong v => Convert.ToInt64(v), float v => Convert.ToInt64(v), double v => Convert.ToInt64(v),
        decimal v => Convert.ToInt64(v), bool v => Convert.ToInt64(v), char v => Convert.ToInt64(v), var v => Convert.ToInt64((string)v),
    };

    ulong ToUInt64(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToUInt64(v), ulong v => Convert.ToUInt64(v), float v => Convert.ToUInt64(v), double v => Convert.ToUInt64(v),
        decimal v => Convert.ToUInt64(v), bool v => Convert.ToUInt64(v), char v => Convert.ToUInt64(v), var v => Convert.ToUInt64((string)v),
    };

    float ToSingle(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToSingle(v), ulong v => Convert.ToSingle(v), float v => Convert.ToSingle(v), double v => Convert.ToSingle(v),
        decimal v => Convert.ToSingle(v), bool v => Convert.ToSingle(v), char v => Convert.ToSingle(v), var v => Convert.ToSingle((string)v),
    };

    double ToDouble(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToDouble(v), ulong v => Convert.ToDouble(v), float v => Convert.ToDouble(v), double v => Convert.ToDouble(v),
        decimal v => Convert.ToDouble(v), bool v => Convert.ToDouble(v), char v => Convert.ToDouble(v), var v => Convert.ToDouble((string)v),
    };

    decimal ToDecimal(IFormatProvider provider) => Widened switch
    {
        long v => Convert.ToDecimal(v), ulong v => Convert.ToDecimal(v), float v => Convert.ToDecimal(v), double v => Convert.ToDecimal(v),
        decimal v => Convert.ToDecimal(v), bool v => Convert.ToDecimal(v), char v => Convert.ToDecimal(v), var v => Convert.ToDecimal((string)v),
    };
}

public static partial class Convert
{
    public static TypeCode GetTypeCode(object value) => value == null ? TypeCode.Empty : (value as IConvertible)?.GetTypeCode() ?? TypeCode.Object;
    /// There is no DBNull.
    public static bool IsDBNull(object value) => GetTypeCode(value) == TypeCode.DBNull;
    public static object ChangeType(object value, Type conversionType) => ChangeType(value, conversionType, null);
    public static object ChangeType(object value, TypeCode typeCode) => ChangeType(value, typeCode, null);

    public static object ChangeType(object value, Type conversionType, IFormatProvider provider)
    {
        ArgumentNullException.ThrowIfNull(conversionType);
        if (value == null) return conversionType.IsValueType ? throw new InvalidCastException("Null object cannot be converted to a value type.") : null;
        if (value.GetType() == conversionType) return value;
        TypeCode code = Type.GetTypeCode(conversionType);
        if (value is not IConvertible source || conversionType == typeof(object) || code != TypeCode.Object && !conversionType.IsEnum)
            return ChangeType(value, code, provider);
        // Only a type of the program's has more conversions than these.
        if (Type.GetTypeCode(value.GetType()) == TypeCode.Object) return source.ToType(conversionType, provider);
        throw Invalid(value.GetType().FullName, conversionType.FullName);
    }

    public static object ChangeType(object value, TypeCode typeCode, IFormatProvider provider)
    {
        if (value == null && typeCode is TypeCode.Empty or TypeCode.String or TypeCode.Object) return null;
        if (value is not IConvertible source) throw new InvalidCastException("Object must implement IConvertible.");
        return typeCode switch
        {
            TypeCode.Boolean => source.ToBoolean(provider),
            TypeCode.Char => source.ToChar(provider),
            TypeCode.SByte => source.ToSByte(provider),
            TypeCode.Byte => source.ToByte(provider),
            TypeCode.Int16 => source.ToInt16(provider),
            TypeCode.UInt16 => source.ToUInt16(provider),
            TypeCode.Int32 => source.ToInt32(provider),
            TypeCode.UInt32 => source.ToUInt32(provider),
            TypeCode.Int64 => source.ToInt64(provider),
            TypeCode.UInt64 => source.ToUInt64(provider),
            TypeCode.Single => source.ToSingle(provider),
            TypeCode.Double => source.ToDouble(provider),
            TypeCode.Decimal => source.ToDecimal(provider),
            TypeCode.String => source.ToString(provider),
            TypeCode.Object => value,
            _ => throw new InvalidCastException($"Object cannot be cast to {typeCode}."),
        };
    }
}
