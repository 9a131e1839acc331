// Generic math for the primitive types, written once for each kind: widen, operate, narrow.
namespace System.Numerics;

interface IPrimitiveNumber<T> : INumber<T>, IMinMaxValue<T> where T : IPrimitiveNumber<T>
{
    static T INumberBase<T>.Zero => default;
    static T IAdditiveIdentity<T, T>.AdditiveIdentity => default;
    static T IMultiplicativeIdentity<T, T>.MultiplicativeIdentity => T.One;
    static T IIncrementOperators<T>.operator ++(T value) => value + T.One;
    static T IDecrementOperators<T>.operator --(T value) => value - T.One;
    static bool IEqualityOperators<T, T, bool>.operator !=(T left, T right) => !(left == right);
    static bool IComparisonOperators<T, T, bool>.operator >(T left, T right) => right < left;
    static bool IComparisonOperators<T, T, bool>.operator <=(T left, T right) => left < right || left == right;
    static bool IComparisonOperators<T, T, bool>.operator >=(T left, T right) => right <= left;
    static T INumberBase<T>.Abs(T value) => value < T.Zero ? checked(T.Zero - value) : value;
    static bool INumberBase<T>.IsZero(T value) => value == T.Zero;
    static bool INumberBase<T>.IsNegative(T value) => value < T.Zero;
    static bool INumberBase<T>.IsEvenInteger(T value) => value % (T.One + T.One) == T.Zero;
    static bool INumberBase<T>.IsOddInteger(T value) => T.Abs(value % (T.One + T.One)) == T.One;
}

interface IPrimitiveInteger<T> : IPrimitiveNumber<T>, IBinaryInteger<T> where T : IPrimitiveInteger<T>
{
    static abstract long Widen(T value);
    static abstract T Narrow(long value);

    private static int Bits => 8 * Unsafe.SizeOf<T>();
    private static bool IsSigned => T.Widen(T.MinValue) < 0;
    private static ulong Unsigned(T value) => (ulong)T.Widen(value) & ulong.MaxValue >> 64 - Bits;
    private static T Fit(long value) => T.Widen(T.Narrow(value)) == value && (IsSigned || value >= 0) ? T.Narrow(value) : throw new OverflowException();
    private static T Fit(ulong value) => value <= Unsigned(T.MaxValue) ? T.Narrow((long)value) : throw new OverflowException();

    static T INumberBase<T>.One => T.Narrow(1);
    static T IAdditionOperators<T, T, T>.operator +(T a, T b) => T.Narrow(T.Widen(a) + T.Widen(b));
    static T ISubtractionOperators<T, T, T>.operator -(T a, T b) => T.Narrow(T.Widen(a) - T.Widen(b));
    static T IMultiplyOperators<T, T, T>.operator *(T a, T b) => T.Narrow(T.Widen(a) * T.Widen(b));
    static T IAdditionOperators<T, T, T>.operator checked +(T a, T b) => checked(IsSigned ? Fit(T.Widen(a) + T.Widen(b)) : Fit(Unsigned(a) + Unsigned(b)));
    static T ISubtractionOperators<T, T, T>.operator checked -(T a, T b) => checked(IsSigned ? Fit(T.Widen(a) - T.Widen(b)) : Fit(Unsigned(a) - Unsigned(b)));
    static T IMultiplyOperators<T, T, T>.operator checked *(T a, T b) => checked(IsSigned ? Fit(T.Widen(a) * T.Widen(b)) : Fit(Unsigned(a) * Unsigned(b)));
    static T IDivisionOperators<T, T, T>.operator /(T a, T b) => T.Narrow(IsSigned ? T.Widen(a) / T.Widen(b) : (long)(Unsigned(a) / Unsigned(b)));
    static T IModulusOperators<T, T, T>.operator %(T a, T b) => T.Narrow(IsSigned ? T.Widen(a) % T.Widen(b) : (long)(Unsigned(a) % Unsigned(b)));
    static T IUnaryNegationOperators<T, T>.operator -(T a) => T.Narrow(-T.Widen(a));
    static bool IEqualityOperators<T, T, bool>.operator ==(T a, T b) => T.Widen(a) == T.Widen(b);
    static bool IComparisonOperators<T, T, bool>.operator <(T a, T b) => IsSigned ? T.Widen(a) < T.Widen(b) : Unsigned(a) < Unsigned(b);
    static T IBitwiseOperators<T, T, T>.operator &(T a, T b) => T.Narrow(T.Widen(a) & T.Widen(b));
    static T IBitwiseOperators<T, T, T>.operator |(T a, T b) => T.Narrow(T.Widen(a) | T.Widen(b));
    static T IBitwiseOperators<T, T, T>.operator ^(T a, T b) => T.Narrow(T.Widen(a) ^ T.Widen(b));
    static T IBitwiseOperators<T, T, T>.operator ~(T a) => T.Narrow(~T.Widen(a));
    static T IShiftOperators<T, int, T>.operator <<(T a, int by) => T.Narrow(T.Widen(a) << (by & Bits - 1));
    static T IShiftOperators<T, int, T>.operator >>(T a, int by) => IsSigned ? T.Narrow(T.Widen(a) >> (by & Bits - 1)) : a >>> by;
    static T IShiftOperators<T, int, T>.operator >>>(T a, int by) => T.Narrow((long)(Unsigned(a) >> (by & Bits - 1)));
    static T IBinaryInteger<T>.PopCount(T value) => T.Narrow(BitOperations.PopCount(Unsigned(value)));

    static T INumberBase<T>.CreateChecked<TOther>(TOther value) => Checked(value);
    static T INumberBase<T>.CreateTruncating<TOther>(TOther value) => Truncating(value);

    internal static T Checked<TOther>(TOther value) => value switch
    {
        ulong large => Fit(large),
        Half or float or double or decimal => Fit(checked((long)Number.ToDouble(value))),
        _ => Fit(Convert.ToInt64(value)),
    };

    internal static T Truncating<TOther>(TOther value) => T.Narrow(value switch
    {
        ulong large => (long)large,
        Half or float or double or decimal => (long)Math.Clamp(Number.ToDouble(value), T.Widen(T.MinValue), Unsigned(T.MaxValue)),
        _ => Convert.ToInt64(value),
    });
}

/// Going through double gives a float's correctly rounded result too.
interface IPrimitiveFloat<T> : IPrimitiveNumber<T>, IFloatingPointIeee754<T>, ISignedNumber<T> where T : IPrimitiveFloat<T>
{
    static abstract double Widen(T value);
    static abstract T Narrow(double value);

    static T INumberBase<T>.One => T.Narrow(1);
    static T IAdditionOperators<T, T, T>.operator +(T a, T b) => T.Narrow(T.Widen(a) + T.Widen(b));
    static T ISubtractionOperators<T, T, T>.operator -(T a, T b) => T.Narrow(T.Widen(a) - T.Widen(b));
    static T IMultiplyOperators<T, T, T>.operator *(T a, T b) => T.Narrow(T.Widen(a) * T.Widen(b));
    static T IDivisionOperators<T, T, T>.operator /(T a, T b) => T.Narrow(T.Widen(a) / T.Widen(b));
    static T IModulusOperators<T, T, T>.operator %(T a, T b) => T.Narrow(T.Widen(a) % T.Widen(b));
    static T IUnaryNegationOperators<T, T>.operator -(T a) => T.Narrow(-T.Widen(a));
    static bool IEqualityOperators<T, T, bool>.operator ==(T a, T b) => T.Widen(a) == T.Widen(b);
    static bool IComparisonOperators<T, T, bool>.operator <(T a, T b) => T.Widen(a) < T.Widen(b);
}
