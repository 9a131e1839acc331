namespace System;

public enum MidpointRounding { ToEven, AwayFromZero, ToZero, ToNegativeInfinity, ToPositiveInfinity }

public static partial class Math
{
    public const double E = 2.718281828459045, PI = 3.141592653589793, Tau = 2 * PI;

    [MethodImpl(InternalCall)] public static extern double Sqrt(double x);
    [MethodImpl(InternalCall)] public static extern double Cbrt(double x);
    [MethodImpl(InternalCall)] public static extern double Sin(double x);
    [MethodImpl(InternalCall)] public static extern double Cos(double x);
    [MethodImpl(InternalCall)] public static extern double Tan(double x);
    [MethodImpl(InternalCall)] public static extern double Asin(double x);
    [MethodImpl(InternalCall)] public static extern double Acos(double x);
    [MethodImpl(InternalCall)] public static extern double Atan(double x);
    [MethodImpl(InternalCall)] public static extern double Sinh(double x);
    [MethodImpl(InternalCall)] public static extern double Cosh(double x);
    [MethodImpl(InternalCall)] public static extern double Tanh(double x);
    [MethodImpl(InternalCall)] public static extern double Asinh(double x);
    [MethodImpl(InternalCall)] public static extern double Acosh(double x);
    [MethodImpl(InternalCall)] public static extern double Atanh(double x);
    [MethodImpl(InternalCall)] public static extern double Exp(double x);
    [MethodImpl(InternalCall)] public static extern double Log(double x);
    [MethodImpl(InternalCall)] public static extern double Log2(double x);
    [MethodImpl(InternalCall)] public static extern double Log10(double x);
    [MethodImpl(InternalCall)] public static extern double Floor(double x);
    [MethodImpl(InternalCall)] public static extern double Ceiling(double x);
    [MethodImpl(InternalCall)] public static extern double Truncate(double x);
    [MethodImpl(InternalCall)] public static extern double Round(double x);
    [MethodImpl(InternalCall)] public static extern double Abs(double x);
    [MethodImpl(InternalCall)] public static extern float Abs(float x);
    [MethodImpl(InternalCall)] public static extern double Atan2(double y, double x);
    [MethodImpl(InternalCall)] public static extern double Pow(double x, double y);
    [MethodImpl(InternalCall)] public static extern double FusedMultiplyAdd(double x, double y, double z);

    public static double Log(double a, double newBase) =>
        newBase == 1 || a != 1 && (newBase == 0 || newBase == double.PositiveInfinity) ? double.NaN : Log(a) / Log(newBase);

    public static double Round(double value, int digits) => Round(value, digits, MidpointRounding.ToEven);

    public static double Round(double value, int digits, MidpointRounding mode)
    {
        if ((uint)digits > 15) throw new ArgumentOutOfRangeException(nameof(digits), "Rounding digits must be between 0 and 15, inclusive.");
        double scale = Pow(10, digits);
        return Abs(value) < 1e16 ? Round(value * scale, mode) / scale : value;
    }

    public static double Round(double value, MidpointRounding mode) => mode switch
    {
        MidpointRounding.ToEven => Round(value),
        MidpointRounding.AwayFromZero => Truncate(value + CopySign(0.49999999999999994, value)),
        MidpointRounding.ToZero => Truncate(value),
        MidpointRounding.ToNegativeInfinity => Floor(value),
        _ => Ceiling(value),
    };

    public static double CopySign(double x, double y) => double.IsNegative(x) == double.IsNegative(y) ? x : -x;
    public static double ScaleB(double x, int n) => x * Pow(2, n / 2) * Pow(2, n - n / 2);
    public static double IEEERemainder(double x, double y) => x % y is var rest && Abs(rest) * 2 == Abs(y) ? x - y * Round(x / y) : Abs(rest) * 2 < Abs(y) ? rest : rest - CopySign(y, x);
    public static (double Sin, double Cos) SinCos(double x) => (Sin(x), Cos(x));
    public static double BitIncrement(double x) => !(x < double.PositiveInfinity) ? x : x == 0 ? double.Epsilon : BitConverter.Int64BitsToDouble(BitConverter.DoubleToInt64Bits(x) + (x < 0 ? -1 : 1));
    public static double BitDecrement(double x) => -BitIncrement(-x);
    public static double MaxMagnitude(double x, double y) => Abs(x) > Abs(y) ? x : Abs(y) > Abs(x) ? y : Max(x, y);
    public static double MinMagnitude(double x, double y) => Abs(x) < Abs(y) ? x : Abs(y) < Abs(x) ? y : Min(x, y);
    public static ulong BigMul(uint a, uint b) => (ulong)a * b;
    public static long BigMul(int a, int b) => (long)a * b;
    public static (int Quotient, int Remainder) DivRem(int left, int right) => (left / right, left % right);
    public static (uint Quotient, uint Remainder) DivRem(uint left, uint right) => (left / right, left % right);
    public static (long Quotient, long Remainder) DivRem(long left, long right) => (left / right, left % right);
    public static (ulong Quotient, ulong Remainder) DivRem(ulong left, ulong right) => (left / right, left % right);
    public static long DivRem(long a, long b, out long result) { result = a % b; return a / b; }

    public static ulong BigMul(ulong a, ulong b, out ulong low)
    {
        ulong lows = (ulong)(uint)a * (uint)b, first = (a >> 32) * (uint)b + (lows >> 32), second = (uint)a * (b >> 32) + (uint)first;
        low = a * b;
        return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
    }

    public static long BigMul(long a, long b, out long low)
    {
        low = a * b;
        return (long)BigMul((ulong)a, (ulong)b, out _) - (a >> 63 & b) - (b >> 63 & a);
    }

    public static int ILogB(double x)
    {
        if (x == 0 || !double.IsFinite(x)) return x == 0 ? int.MinValue : int.MaxValue;
        ulong bits = BitConverter.DoubleToUInt64Bits(Abs(x));
        return bits >> 52 == 0 ? Numerics.BitOperations.Log2(bits) - 1074 : (int)(bits >> 52) - 1023;
    }

    public static int DivRem(int a, int b, out int result)
    {
        result = a % b;
        return a / b;
    }

    [MethodImpl(AggressiveInlining)] public static sbyte Abs(sbyte value) => value >= 0 ? value : value != sbyte.MinValue ? (sbyte)-value : throw NoOpposite();
    [MethodImpl(AggressiveInlining)] public static short Abs(short value) => value >= 0 ? value : value != short.MinValue ? (short)-value : throw NoOpposite();
    [MethodImpl(AggressiveInlining)] public static int Abs(int value) => value >= 0 ? value : value != int.MinValue ? -value : throw NoOpposite();
    [MethodImpl(AggressiveInlining)] public static long Abs(long value) => value >= 0 ? value : value != long.MinValue ? -value : throw NoOpposite();
    public static nint Abs(nint value) => (nint)Abs((long)value);
    static Exception NoOpposite() => new OverflowException("Negating the minimum value of a twos complement number is invalid.");

    public static int Sign(int value) => value.CompareTo(0);
    public static int Sign(sbyte value) => Sign((int)value);
    public static int Sign(nint value) => Sign((long)value);
    public static int Sign(short value) => Sign((int)value);
    public static int Sign(long value) => value.CompareTo(0);
    public static int Sign(float value) => Sign((double)value);
    public static int Sign(double value) =>
        double.IsNaN(value) ? throw new ArithmeticException("Function does not accept floating point Not-a-Number values.") : value.CompareTo(0);

    public static sbyte Min(sbyte val1, sbyte val2) => val1 <= val2 ? val1 : val2;
    public static byte Min(byte val1, byte val2) => val1 <= val2 ? val1 : val2;
    public static short Min(short val1, short val2) => val1 <= val2 ? val1 : val2;
    public static ushort Min(ushort val1, ushort val2) => val1 <= val2 ? val1 : val2;
    public static int Min(int val1, int val2) => val1 <= val2 ? val1 : val2;
    public static uint Min(uint val1, uint val2) => val1 <= val2 ? val1 : val2;
    public static long Min(long val1, long val2) => val1 <= val2 ? val1 : val2;
    public static ulong Min(ulong val1, ulong val2) => val1 <= val2 ? val1 : val2;
    public static nint Min(nint val1, nint val2) => val1 <= val2 ? val1 : val2;
    public static nuint Min(nuint val1, nuint val2) => val1 <= val2 ? val1 : val2;

    public static sbyte Max(sbyte val1, sbyte val2) => val1 >= val2 ? val1 : val2;
    public static byte Max(byte val1, byte val2) => val1 >= val2 ? val1 : val2;
    public static short Max(short val1, short val2) => val1 >= val2 ? val1 : val2;
    public static ushort Max(ushort val1, ushort val2) => val1 >= val2 ? val1 : val2;
    public static int Max(int val1, int val2) => val1 >= val2 ? val1 : val2;
    public static uint Max(uint val1, uint val2) => val1 >= val2 ? val1 : val2;
    public static long Max(long val1, long val2) => val1 >= val2 ? val1 : val2;
    public static ulong Max(ulong val1, ulong val2) => val1 >= val2 ? val1 : val2;
    public static nint Max(nint val1, nint val2) => val1 >= val2 ? val1 : val2;
    public static nuint Max(nuint val1, nuint val2) => val1 >= val2 ? val1 : val2;

    // NaN wins, and -0 is less than +0.
    public static float Min(float val1, float val2) => val1 < val2 || float.IsNaN(val1) || val1 == val2 && float.IsNegative(val1) ? val1 : val2;
    public static float Max(float val1, float val2) => val1 > val2 || float.IsNaN(val1) || val1 == val2 && float.IsNegative(val2) ? val1 : val2;
    public static double Min(double val1, double val2) => val1 < val2 || double.IsNaN(val1) || val1 == val2 && double.IsNegative(val1) ? val1 : val2;
    public static double Max(double val1, double val2) => val1 > val2 || double.IsNaN(val1) || val1 == val2 && double.IsNegative(val2) ? val1 : val2;

    public static int Clamp(int value, int min, int max) => min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static byte Clamp(byte value, byte min, byte max) => min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static sbyte Clamp(sbyte value, sbyte min, sbyte max) => (sbyte)Clamp((int)value, min, max);
    public static ushort Clamp(ushort value, ushort min, ushort max) => (ushort)Clamp((int)value, min, max);
    public static nint Clamp(nint value, nint min, nint max) => (nint)Clamp((long)value, min, max);
    public static nuint Clamp(nuint value, nuint min, nuint max) => (nuint)Clamp((ulong)value, min, max);
    public static short Clamp(short value, short min, short max) => min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static ulong Clamp(ulong value, ulong min, ulong max) => min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static uint Clamp(uint value, uint min, uint max) => min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static long Clamp(long value, long min, long max) => min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static float Clamp(float value, float min, float max) => min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static double Clamp(double value, double min, double max) => min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    static Exception Crossed(object min, object max) => new ArgumentException("'" + min + "' cannot be greater than " + max + ".");
}

public static class MathF
{
    public const float E = (float)Math.E, PI = (float)Math.PI, Tau = (float)Math.Tau;

    [MethodImpl(InternalCall)] public static extern float Sqrt(float x);
    public static float Abs(float x) => Math.Abs(x);
    public static float Min(float x, float y) => Math.Min(x, y);
    public static float Max(float x, float y) => Math.Max(x, y);
    public static float Pow(float x, float y) => (float)Math.Pow(x, y);
    public static float Atan2(float y, float x) => (float)Math.Atan2(y, x);
    public static float Sin(float x) => (float)Math.Sin(x);
    public static float Cos(float x) => (float)Math.Cos(x);
    public static float Tan(float x) => (float)Math.Tan(x);
    public static float Exp(float x) => (float)Math.Exp(x);
    public static float Log(float x) => (float)Math.Log(x);
    public static float Floor(float x) => (float)Math.Floor(x);
    public static float Ceiling(float x) => (float)Math.Ceiling(x);
    public static float Truncate(float x) => (float)Math.Truncate(x);
    public static float Round(float x) => (float)Math.Round(x);
    public static float Asin(float x) => (float)Math.Asin(x);
    public static float Acos(float x) => (float)Math.Acos(x);
    public static float Atan(float x) => (float)Math.Atan(x);
    public static float Sinh(float x) => (float)Math.Sinh(x);
    public static float Cosh(float x) => (float)Math.Cosh(x);
    public static float Tanh(float x) => (float)Math.Tanh(x);
    public static float Asinh(float x) => (float)Math.Asinh(x);
    public static float Acosh(float x) => (float)Math.Acosh(x);
    public static float Atanh(float x) => (float)Math.Atanh(x);
    public static float IEEERemainder(float x, float y) => (float)Math.IEEERemainder(x, y);
    public static float MaxMagnitude(float x, float y) => (float)Math.MaxMagnitude(x, y);
    public static float MinMagnitude(float x, float y) => (float)Math.MinMagnitude(x, y);
    public static float ScaleB(float x, int n) => (float)Math.ScaleB(x, n);
    public static int ILogB(float x) => Math.ILogB(x);
    public static (float Sin, float Cos) SinCos(float x) => (Sin(x), Cos(x));
    public static float BitIncrement(float x) => !(x < float.PositiveInfinity) ? x : x == 0 ? float.Epsilon : BitConverter.Int32BitsToSingle(BitConverter.SingleToInt32Bits(x) + (x < 0 ? -1 : 1));
    public static float BitDecrement(float x) => -BitIncrement(-x);
    [MethodImpl(InternalCall)] public static extern float FusedMultiplyAdd(float x, float y, float z);
    public static float Cbrt(float x) => (float)Math.Cbrt(x);
    public static float Log2(float x) => (float)Math.Log2(x);
    public static float Log10(float x) => (float)Math.Log10(x);
    public static float Log(float x, float y) => Log(x) / Log(y);
    public static float CopySign(float x, float y) => (float)Math.CopySign(x, y);
    public static float Round(float x, MidpointRounding mode) => (float)Math.Round(x, mode);
    public static float Round(float x, int digits) => Round(x, digits, MidpointRounding.ToEven);
    public static float Round(float x, int digits, MidpointRounding mode) => Abs(x) < 1e8f ? Round(x * Pow(10, digits), mode) / Pow(10, digits) : x;
    public static int Sign(float x) => Math.Sign(x);
}
