// The static arithmetic of the numeric types, and their place in generic math.
using System.Numerics;

namespace System;

public readonly partial struct SByte : IPrimitiveInteger<sbyte>, ISignedNumber<sbyte>
{
    static sbyte IMinMaxValue<sbyte>.MinValue => MinValue;
    static sbyte IMinMaxValue<sbyte>.MaxValue => MaxValue;
    static long IPrimitiveInteger<sbyte>.Widen(sbyte value) => value;
    static sbyte IPrimitiveInteger<sbyte>.Narrow(long value) => (sbyte)value;
    public static sbyte Min(sbyte x, sbyte y) => Math.Min(x, y);
    public static sbyte Max(sbyte x, sbyte y) => Math.Max(x, y);
}

public readonly partial struct Byte : IPrimitiveInteger<byte>, IUnsignedNumber<byte>
{
    static byte IMinMaxValue<byte>.MinValue => MinValue;
    static byte IMinMaxValue<byte>.MaxValue => MaxValue;
    static long IPrimitiveInteger<byte>.Widen(byte value) => value;
    static byte IPrimitiveInteger<byte>.Narrow(long value) => (byte)value;
    public static byte Min(byte x, byte y) => Math.Min(x, y);
    public static byte Max(byte x, byte y) => Math.Max(x, y);
    public static byte CreateChecked<TOther>(TOther value) => IPrimitiveInteger<byte>.Checked(value);
    public static byte CreateTruncating<TOther>(TOther value) => IPrimitiveInteger<byte>.Truncating(value);
}

public readonly partial struct Int16 : IPrimitiveInteger<short>, ISignedNumber<short>
{
    static short IMinMaxValue<short>.MinValue => MinValue;
    static short IMinMaxValue<short>.MaxValue => MaxValue;
    static long IPrimitiveInteger<short>.Widen(short value) => value;
    static short IPrimitiveInteger<short>.Narrow(long value) => (short)value;
    public static short Min(short x, short y) => Math.Min(x, y);
    public static short Max(short x, short y) => Math.Max(x, y);
}

public readonly partial struct UInt16 : IPrimitiveInteger<ushort>, IUnsignedNumber<ushort>
{
    static ushort IMinMaxValue<ushort>.MinValue => MinValue;
    static ushort IMinMaxValue<ushort>.MaxValue => MaxValue;
    static long IPrimitiveInteger<ushort>.Widen(ushort value) => value;
    static ushort IPrimitiveInteger<ushort>.Narrow(long value) => (ushort)value;
    public static ushort Min(ushort x, ushort y) => Math.Min(x, y);
    public static ushort Max(ushort x, ushort y) => Math.Max(x, y);
}

public readonly partial struct Int32 : IPrimitiveInteger<int>, ISignedNumber<int>
{
    static int IMinMaxValue<int>.MinValue => MinValue;
    static int IMinMaxValue<int>.MaxValue => MaxValue;
    static long IPrimitiveInteger<int>.Widen(int value) => value;
    static int IPrimitiveInteger<int>.Narrow(long value) => (int)value;
    public static int Min(int x, int y) => Math.Min(x, y);
    public static int Max(int x, int y) => Math.Max(x, y);
    public static int CreateChecked<TOther>(TOther value) => IPrimitiveInteger<int>.Checked(value);
    public static int CreateTruncating<TOther>(TOther value) => IPrimitiveInteger<int>.Truncating(value);
    public static int Clamp(int value, int min, int max) => Math.Clamp(value, min, max);
    public static int Abs(int value) => Math.Abs(value);
    public static int Sign(int value) => Math.Sign(value);
    public static bool IsEvenInteger(int value) => (value & 1) == 0;
    public static bool IsOddInteger(int value) => (value & 1) != 0;
    public static bool IsPow2(int value) => BitOperations.IsPow2(value);
    public static (int Quotient, int Remainder) DivRem(int left, int right) => Math.DivRem(left, right);
    public static int PopCount(int value) => BitOperations.PopCount((uint)value);
    public static int LeadingZeroCount(int value) => BitOperations.LeadingZeroCount((uint)value);
    public static int TrailingZeroCount(int value) => BitOperations.TrailingZeroCount((uint)value);
    public static int Log2(int value) => BitOperations.Log2((uint)value);
    public static int RotateLeft(int value, int rotateAmount) => (int)BitOperations.RotateLeft((uint)value, rotateAmount);
    public static int RotateRight(int value, int rotateAmount) => (int)BitOperations.RotateRight((uint)value, rotateAmount);
}

public readonly partial struct UInt32 : IPrimitiveInteger<uint>, IUnsignedNumber<uint>
{
    static uint IMinMaxValue<uint>.MinValue => MinValue;
    static uint IMinMaxValue<uint>.MaxValue => MaxValue;
    static long IPrimitiveInteger<uint>.Widen(uint value) => value;
    static uint IPrimitiveInteger<uint>.Narrow(long value) => (uint)value;
    public static uint Min(uint x, uint y) => Math.Min(x, y);
    public static uint Max(uint x, uint y) => Math.Max(x, y);
    public static uint CreateChecked<TOther>(TOther value) => IPrimitiveInteger<uint>.Checked(value);
    public static uint CreateTruncating<TOther>(TOther value) => IPrimitiveInteger<uint>.Truncating(value);
    public static uint Clamp(uint value, uint min, uint max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(uint value) => (value & 1) == 0;
    public static bool IsOddInteger(uint value) => (value & 1) != 0;
    public static bool IsPow2(uint value) => BitOperations.IsPow2(value);
    public static (uint Quotient, uint Remainder) DivRem(uint left, uint right) => Math.DivRem(left, right);
    public static uint PopCount(uint value) => (uint)BitOperations.PopCount(value);
    public static uint LeadingZeroCount(uint value) => (uint)BitOperations.LeadingZeroCount(value);
    public static uint TrailingZeroCount(uint value) => (uint)BitOperations.TrailingZeroCount(value);
    public static uint Log2(uint value) => (uint)BitOperations.Log2(value);
    public static uint RotateLeft(uint value, int rotateAmount) => BitOperations.RotateLeft(value, rotateAmount);
    public static uint RotateRight(uint value, int rotateAmount) => BitOperations.RotateRight(value, rotateAmount);
}

public readonly partial struct Int64 : IPrimitiveInteger<long>, ISignedNumber<long>
{
    static long IMinMaxValue<long>.MinValue => MinValue;
    static long IMinMaxValue<long>.MaxValue => MaxValue;
    static long IPrimitiveInteger<long>.Widen(long value) => value;
    static long IPrimitiveInteger<long>.Narrow(long value) => value;
    public static long Min(long x, long y) => Math.Min(x, y);
    public static long Max(long x, long y) => Math.Max(x, y);
    public static long CreateChecked<TOther>(TOther value) => IPrimitiveInteger<long>.Checked(value);
    public static long CreateTruncating<TOther>(TOther value) => IPrimitiveInteger<long>.Truncating(value);
    public static long Clamp(long value, long min, long max) => Math.Clamp(value, min, max);
    public static long Abs(long value) => Math.Abs(value);
    public static int Sign(long value) => Math.Sign(value);
    public static bool IsEvenInteger(long value) => (value & 1) == 0;
    public static bool IsOddInteger(long value) => (value & 1) != 0;
    public static bool IsPow2(long value) => BitOperations.IsPow2(value);
    public static (long Quotient, long Remainder) DivRem(long left, long right) => Math.DivRem(left, right);
    public static long PopCount(long value) => BitOperations.PopCount((ulong)value);
    public static long LeadingZeroCount(long value) => BitOperations.LeadingZeroCount((ulong)value);
    public static long TrailingZeroCount(long value) => BitOperations.TrailingZeroCount((ulong)value);
    public static long Log2(long value) => BitOperations.Log2((ulong)value);
    public static long RotateLeft(long value, int rotateAmount) => (long)BitOperations.RotateLeft((ulong)value, rotateAmount);
    public static long RotateRight(long value, int rotateAmount) => (long)BitOperations.RotateRight((ulong)value, rotateAmount);
}

public readonly partial struct UInt64 : IPrimitiveInteger<ulong>, IUnsignedNumber<ulong>
{
    static ulong IMinMaxValue<ulong>.MinValue => MinValue;
    static ulong IMinMaxValue<ulong>.MaxValue => MaxValue;
    static long IPrimitiveInteger<ulong>.Widen(ulong value) => (long)value;
    static ulong IPrimitiveInteger<ulong>.Narrow(long value) => (ulong)value;
    public static ulong Min(ulong x, ulong y) => Math.Min(x, y);
    public static ulong Max(ulong x, ulong y) => Math.Max(x, y);
    public static ulong CreateChecked<TOther>(TOther value) => IPrimitiveInteger<ulong>.Checked(value);
    public static ulong CreateTruncating<TOther>(TOther value) => IPrimitiveInteger<ulong>.Truncating(value);
    public static ulong Clamp(ulong value, ulong min, ulong max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(ulong value) => (value & 1) == 0;
    public static bool IsOddInteger(ulong value) => (value & 1) != 0;
    public static bool IsPow2(ulong value) => BitOperations.IsPow2(value);
    public static (ulong Quotient, ulong Remainder) DivRem(ulong left, ulong right) => Math.DivRem(left, right);
    public static ulong PopCount(ulong value) => (ulong)BitOperations.PopCount(value);
    public static ulong LeadingZeroCount(ulong value) => (ulong)BitOperations.LeadingZeroCount(value);
    public static ulong TrailingZeroCount(ulong value) => (ulong)BitOperations.TrailingZeroCount(value);
    public static ulong Log2(ulong value) => (ulong)BitOperations.Log2(value);
    public static ulong RotateLeft(ulong value, int rotateAmount) => BitOperations.RotateLeft(value, rotateAmount);
    public static ulong RotateRight(ulong value, int rotateAmount) => BitOperations.RotateRight(value, rotateAmount);
}

public readonly partial struct Single : IPrimitiveFloat<float>
{
    static float IMinMaxValue<float>.MinValue => MinValue;
    static float IMinMaxValue<float>.MaxValue => MaxValue;
    static double IPrimitiveFloat<float>.Widen(float value) => value;
    static float IPrimitiveFloat<float>.Narrow(double value) => (float)value;
    public static float Min(float x, float y) => Math.Min(x, y);
    public static float Max(float x, float y) => Math.Max(x, y);
    public static float CreateChecked<TOther>(TOther value) => (float)Number.ToDouble(value);
    public static float CreateTruncating<TOther>(TOther value) => (float)Number.ToDouble(value);
    public static float Clamp(float value, float min, float max) => Math.Clamp(value, min, max);
    public static float Abs(float value) => Math.Abs(value);
    public static int Sign(float value) => Math.Sign(value);
    public static float Sqrt(float x) => MathF.Sqrt(x);
    public static float Floor(float x) => MathF.Floor(x);
    public static float Ceiling(float x) => MathF.Ceiling(x);
    public static float Truncate(float x) => MathF.Truncate(x);
    public static float Round(float x) => MathF.Round(x);
    public static float Sin(float x) => MathF.Sin(x);
    public static float Cos(float x) => MathF.Cos(x);
    public static float Exp(float x) => MathF.Exp(x);
    public static float Log(float x) => MathF.Log(x);
    public static float Tan(float x) => MathF.Tan(x);
    public static float Atan(float x) => MathF.Atan(x);
    public static float Cbrt(float x) => MathF.Cbrt(x);
    public static float Log2(float x) => MathF.Log2(x);
    public static float Log10(float x) => MathF.Log10(x);
    public static float BitIncrement(float x) => MathF.BitIncrement(x);
    public static float BitDecrement(float x) => MathF.BitDecrement(x);
    public static float CopySign(float x, float y) => MathF.CopySign(x, y);
    public static float MaxMagnitude(float x, float y) => MathF.MaxMagnitude(x, y);
    public static float MinMagnitude(float x, float y) => MathF.MinMagnitude(x, y);
    public static float MaxNumber(float x, float y) => IsNaN(x) ? y : IsNaN(y) ? x : Max(x, y);
    public static float MinNumber(float x, float y) => IsNaN(x) ? y : IsNaN(y) ? x : Min(x, y);
    public static float FusedMultiplyAdd(float left, float right, float addend) => MathF.FusedMultiplyAdd(left, right, addend);
    public static float Pow(float x, float y) => MathF.Pow(x, y);
    public static float Round(float x, int digits) => MathF.Round(x, digits);
    public static bool IsInteger(float value) => IsFinite(value) && value == Truncate(value);
}

public readonly partial struct Double : IPrimitiveFloat<double>
{
    static double IMinMaxValue<double>.MinValue => MinValue;
    static double IMinMaxValue<double>.MaxValue => MaxValue;
    static double IPrimitiveFloat<double>.Widen(double value) => value;
    static double IPrimitiveFloat<double>.Narrow(double value) => value;
    public static double Min(double x, double y) => Math.Min(x, y);
    public static double Max(double x, double y) => Math.Max(x, y);
    public static double CreateChecked<TOther>(TOther value) => Number.ToDouble(value);
    public static double CreateTruncating<TOther>(TOther value) => Number.ToDouble(value);
    public static double Clamp(double value, double min, double max) => Math.Clamp(value, min, max);
    public static double Abs(double value) => Math.Abs(value);
    public static int Sign(double value) => Math.Sign(value);
    public static double Sqrt(double x) => Math.Sqrt(x);
    public static double Floor(double x) => Math.Floor(x);
    public static double Ceiling(double x) => Math.Ceiling(x);
    public static double Truncate(double x) => Math.Truncate(x);
    public static double Round(double x) => Math.Round(x);
    public static double Sin(double x) => Math.Sin(x);
    public static double Cos(double x) => Math.Cos(x);
    public static double Exp(double x) => Math.Exp(x);
    public static double Log(double x) => Math.Log(x);
    public static double Tan(double x) => Math.Tan(x);
    public static double Atan(double x) => Math.Atan(x);
    public static double Cbrt(double x) => Math.Cbrt(x);
    public static double Log2(double x) => Math.Log2(x);
    public static double Log10(double x) => Math.Log10(x);
    public static double BitIncrement(double x) => Math.BitIncrement(x);
    public static double BitDecrement(double x) => Math.BitDecrement(x);
    public static double CopySign(double x, double y) => Math.CopySign(x, y);
    public static double MaxMagnitude(double x, double y) => Math.MaxMagnitude(x, y);
    public static double MinMagnitude(double x, double y) => Math.MinMagnitude(x, y);
    public static double MaxNumber(double x, double y) => IsNaN(x) ? y : IsNaN(y) ? x : Max(x, y);
    public static double MinNumber(double x, double y) => IsNaN(x) ? y : IsNaN(y) ? x : Min(x, y);
    public static double FusedMultiplyAdd(double left, double right, double addend) => Math.FusedMultiplyAdd(left, right, addend);
    public static double Pow(double x, double y) => Math.Pow(x, y);
    public static double Round(double x, int digits) => Math.Round(x, digits);
    public static bool IsInteger(double value) => IsFinite(value) && value == Truncate(value);
}
