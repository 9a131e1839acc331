namespace System;

public enum TypeCode { Empty, Object, DBNull, Boolean, Char, SByte, Byte, Int16, UInt16, Int32, UInt32, Int64, UInt64, Single, Double, Decimal, DateTime, String = 18 }

/// The bodies serve the primitives, strings and enums, all of which Convert knows.
public interface IConvertible
{
    TypeCode GetTypeCode() => Type.GetTypeCode(GetType());
    bool ToBoolean(IFormatProvider provider) => Convert.ToBoolean(this);
    char ToChar(IFormatProvider provider) => this is string text ? char.Parse(text) : Convert.ToChar(ToInt32(null));
    sbyte ToSByte(IFormatProvider provider) => Convert.ToSByte(ToInt64(null));
    byte ToByte(IFormatProvider provider) => Convert.ToByte(this);
    short ToInt16(IFormatProvider provider) => Convert.ToInt16(ToInt64(null));
    ushort ToUInt16(IFormatProvider provider) => Convert.ToUInt16(ToInt64(null));
    int ToInt32(IFormatProvider provider) => Convert.ToInt32(this);
    uint ToUInt32(IFormatProvider provider) => Convert.ToUInt32(ToInt64(null));
    long ToInt64(IFormatProvider provider) => Convert.ToInt64(this);
    ulong ToUInt64(IFormatProvider provider) => Convert.ToUInt64(this);
    float ToSingle(IFormatProvider provider) => Convert.ToSingle(this);
    double ToDouble(IFormatProvider provider) => Convert.ToDouble(this);
    decimal ToDecimal(IFormatProvider provider) => Convert.ToDecimal(this);
    string ToString(IFormatProvider provider) => ToString();
}

public static partial class Convert
{
    public static object ChangeType(object value, Type conversionType)
    {
        if (value?.GetType() == conversionType || conversionType == typeof(object)) return value;
        if (value is not IConvertible source) throw new InvalidCastException("Object must implement IConvertible.");
        return (conversionType.IsEnum ? TypeCode.Object : Type.GetTypeCode(conversionType)) switch
        {
            TypeCode.Boolean => source.ToBoolean(null),
            TypeCode.Char => source.ToChar(null),
            TypeCode.SByte => source.ToSByte(null),
            TypeCode.Byte => source.ToByte(null),
            TypeCode.Int16 => source.ToInt16(null),
            TypeCode.UInt16 => source.ToUInt16(null),
            TypeCode.Int32 => source.ToInt32(null),
            TypeCode.UInt32 => source.ToUInt32(null),
            TypeCode.Int64 => source.ToInt64(null),
            TypeCode.UInt64 => source.ToUInt64(null),
            TypeCode.Single => source.ToSingle(null),
            TypeCode.Double => source.ToDouble(null),
            TypeCode.Decimal => source.ToDecimal(null),
            TypeCode.String => source.ToString(null),
            _ => throw new InvalidCastException($"Invalid cast from '{value.GetType()}' to '{conversionType}'."),
        };
    }
}
