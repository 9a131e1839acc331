namespace System;

/// A 96-bit integer, a sign, and a power of ten to divide by.
public readonly partial struct Decimal : IComparable, IConvertible, IComparable<decimal>, IEquatable<decimal>, IFormattable
{
    const int MaxScale = 28;
    readonly int _flags;
    readonly uint _hi32;
    readonly ulong _lo64;

    public static readonly decimal Zero = new(0), One = new(1), MinusOne = new(-1), MaxValue = new(-1, -1, -1, false, 0), MinValue = new(-1, -1, -1, true, 0);

    public Decimal(int value) : this((long)value) { }
    public Decimal(uint value) => _lo64 = value;
    public Decimal(ulong value) => _lo64 = value;
    public Decimal(long value) => (_flags, _lo64) = value < 0 ? (int.MinValue, (ulong)-value) : (0, (ulong)value);
    public Decimal(float value) => this = FromFloat(value, "E6");
    public Decimal(double value) => this = FromFloat(value, "E14");

    public Decimal(int lo, int mid, int hi, bool isNegative, byte scale) =>
        (_flags, _hi32, _lo64) = ((isNegative ? int.MinValue : 0) | scale << 16, (uint)hi, (ulong)(uint)mid << 32 | (uint)lo);

    public byte Scale => (byte)(_flags >> 16);
    bool IsMinus => _flags < 0;
    bool IsNought => (_hi32 | _lo64) == 0;
    public Decimal(int[] bits) : this(new ReadOnlySpan<int>(bits)) { }
    public Decimal(ReadOnlySpan<int> bits) : this(bits[0], bits[1], bits[2], bits[3] < 0, (byte)(bits[3] >> 16)) { }
    public static int[] GetBits(decimal d) => [(int)d._lo64, (int)(d._lo64 >> 32), (int)d._hi32, d._flags];

    /// The integer that stands for the magnitude at a scale no less than its own.
    Natural At(int scale) => new Natural([(uint)_lo64, (uint)(_lo64 >> 32), _hi32]).TimesPowerOfTen(scale - Scale);

    /// Drops digits until the number fits, and rounds a half to even. `isInexact` says that more follow.
    static decimal Fit(Natural digits, int scale, bool isNegative, bool isInexact = false, int maxScale = MaxScale)
    {
        uint dropped = 0;
        for (; scale > maxScale || scale > 0 && digits.Length > 3; scale--)
        {
            isInexact |= dropped != 0;
            digits = digits.DividedBy(10, out dropped);
        }
        if (dropped > 5 || dropped == 5 && (isInexact || digits[0] % 2 == 1)) return Fit(digits + new Natural([1]), scale, isNegative);
        if (digits.Length > 3) throw Number.TooLargeFor("a Decimal");
        return new((int)digits[0], (int)digits[1], (int)digits[2], isNegative, (byte)scale);
    }

    static decimal FromFloat(double value, string format) => double.IsFinite(value) ? Parse(value.ToString(format)).Trimmed(0) : throw Number.TooLargeFor("a Decimal");

    /// Without trailing zeros, down to a scale.
    decimal Trimmed(int minScale)
    {
        Natural digits = At(Scale);
        int scale = Scale;
        for (; scale > minScale && digits.DividedBy(10, out uint last) is var shorter && last == 0; scale--) digits = shorter;
        return Fit(digits, scale, IsMinus);
    }

    public static decimal operator +(decimal d1, decimal d2)
    {
        int scale = Math.Max(d1.Scale, d2.Scale);
        Natural a = d1.At(scale), b = d2.At(scale);
        return d1.IsMinus == d2.IsMinus ? Fit(a + b, scale, d1.IsMinus) : a.CompareTo(b) >= 0 ? Fit(a - b, scale, d1.IsMinus) : Fit(b - a, scale, d2.IsMinus);
    }

    public static decimal operator /(decimal d1, decimal d2)
    {
        // One digit more than can be kept, to round by.
        Natural quotient = d1.At(MaxScale + 1 + d2.Scale).DividedBy(d2.At(d2.Scale), out Natural rest);
        return Fit(quotient, MaxScale + 1, d1.IsMinus != d2.IsMinus, rest.Length != 0).Trimmed(Math.Max(d1.Scale - d2.Scale, 0));
    }

    public static decimal operator %(decimal d1, decimal d2)
    {
        int scale = Math.Max(d1.Scale, d2.Scale);
        return d1.At(scale).DividedBy(d2.At(scale), out Natural rest).Length == 0 ? d1 : Fit(rest, scale, d1.IsMinus);
    }

    public static decimal operator *(decimal d1, decimal d2) => Fit(d1.At(d1.Scale) * d2.At(d2.Scale), d1.Scale + d2.Scale, d1.IsMinus != d2.IsMinus);
    public static decimal operator -(decimal d) => Fit(d.At(d.Scale), d.Scale, !d.IsMinus);
    public static decimal operator +(decimal d) => d;
    public static decimal operator -(decimal d1, decimal d2) => d1 + -d2;
    public static decimal operator ++(decimal d) => d + One;
    public static decimal operator --(decimal d) => d - One;
    public static bool operator ==(decimal d1, decimal d2) => Compare(d1, d2) == 0;
    public static bool operator !=(decimal d1, decimal d2) => Compare(d1, d2) != 0;
    public static bool operator <(decimal d1, decimal d2) => Compare(d1, d2) < 0;
    public static bool operator >(decimal d1, decimal d2) => Compare(d1, d2) > 0;
    public static bool operator <=(decimal d1, decimal d2) => Compare(d1, d2) <= 0;
    public static bool operator >=(decimal d1, decimal d2) => Compare(d1, d2) >= 0;

    public static decimal Add(decimal d1, decimal d2) => d1 + d2;
    public static decimal Subtract(decimal d1, decimal d2) => d1 - d2;
    public static decimal Multiply(decimal d1, decimal d2) => d1 * d2;
    public static decimal Divide(decimal d1, decimal d2) => d1 / d2;
    public static decimal Remainder(decimal d1, decimal d2) => d1 % d2;
    public static decimal Negate(decimal d) => -d;
    public static int Sign(decimal d) => d.IsNought ? 0 : d.IsMinus ? -1 : 1;
    public static int Compare(decimal d1, decimal d2) => Sign(d1) != Sign(d2) ? Sign(d1).CompareTo(Sign(d2)) : Sign(d1) * d1.At(MaxScale).CompareTo(d2.At(MaxScale));
    public int CompareTo(decimal value) => Compare(this, value);
    public int CompareTo(object value) => Number.Compare(this, value);
    public bool Equals(decimal value) => this == value;
    public override bool Equals(object value) => value is decimal other && this == other;
    public TypeCode GetTypeCode() => TypeCode.Decimal;
    public override int GetHashCode() => Trimmed(0)._lo64.GetHashCode();

    public static decimal Abs(decimal value) => value.IsMinus ? -value : value;
    public static decimal Truncate(decimal d) => Round(d, MidpointRounding.ToZero);
    public static decimal Floor(decimal d) => Round(d, MidpointRounding.ToNegativeInfinity);
    public static decimal Ceiling(decimal d) => Round(d, MidpointRounding.ToPositiveInfinity);
    public static decimal Round(decimal d) => Round(d, 0);
    public static decimal Round(decimal d, int decimals) => Round(d, decimals, MidpointRounding.ToEven);
    public static decimal Round(decimal d, MidpointRounding mode) => Round(d, 0, mode);

    public static decimal Round(decimal d, int decimals, MidpointRounding mode)
    {
        if ((uint)decimals > MaxScale) throw new ArgumentOutOfRangeException(nameof(decimals));
        if (decimals >= d.Scale) return d;
        if (mode <= MidpointRounding.AwayFromZero) return Fit(d.At(d.Scale), d.Scale, d.IsMinus, isInexact: mode == MidpointRounding.AwayFromZero, decimals);
        Natural kept = d.At(d.Scale).DividedBy(One.At(d.Scale - decimals), out Natural rest);
        bool grows = rest.Length != 0 && mode == (d.IsMinus ? MidpointRounding.ToNegativeInfinity : MidpointRounding.ToPositiveInfinity);
        return Fit(grows ? kept + One.At(0) : kept, decimals, d.IsMinus);
    }

    /// A whole number of any size, in digits of 32 bits, the least first.
    readonly struct Natural(uint[] digits)
    {
        internal int Length { get; } = Array.FindLastIndex(digits, digit => digit != 0) + 1;
        internal uint this[int index] => index < Length ? digits[index] : 0;

        internal int CompareTo(Natural other)
        {
            int top = Math.Max(Length, other.Length);
            while (top > 0 && this[top] == other[top]) top--;
            return this[top].CompareTo(other[top]);
        }

        public static Natural operator +(Natural a, Natural b) => Combine(a, b, 1);
        public static Natural operator -(Natural a, Natural b) => Combine(a, b, -1);

        static Natural Combine(Natural a, Natural b, long sign)
        {
            var sum = new uint[Math.Max(a.Length, b.Length) + 1];
            long carry = 0;
            for (int i = 0; i < sum.Length; i++, carry >>= 32) sum[i] = (uint)(carry += a[i] + sign * b[i]);
            return new(sum);
        }

        public static Natural operator *(Natural a, Natural b)
        {
            var product = new uint[a.Length + b.Length];
            for (int i = 0; i < a.Length; i++)
            {
                ulong carry = 0;
                for (int j = 0; j <= b.Length; j++, carry >>= 32) product[i + j] = (uint)(carry += (ulong)a[i] * b[j] + product[i + j]);
            }
            return new(product);
        }

        internal Natural TimesPowerOfTen(int power) => power <= 0 ? this : (this * new Natural([(uint)Math.Pow(10, Math.Min(power, 9))])).TimesPowerOfTen(power - 9);

        internal Natural DividedBy(uint divisor, out uint remainder)
        {
            var quotient = new uint[Length];
            remainder = 0;
            for (int i = Length - 1; i >= 0; i--)
            {
                ulong part = (ulong)remainder << 32 | digits[i];
                (quotient[i], remainder) = ((uint)(part / divisor), (uint)(part % divisor));
            }
            return new(quotient);
        }

        internal Natural DividedBy(Natural divisor, out Natural remainder)
        {
            if (divisor.Length == 0) throw new DivideByZeroException();
            if (divisor.Length == 1)
            {
                Natural result = DividedBy(divisor[0], out uint rest);
                remainder = new([rest]);
                return result;
            }
            var quotient = new uint[Length];
            remainder = default;
            for (int bit = 32 * Length - 1; bit >= 0; bit--)
            {
                remainder += remainder + new Natural([digits[bit / 32] >> bit & 1]);
                if (remainder.CompareTo(divisor) < 0) continue;
                remainder -= divisor;
                quotient[bit / 32] |= 1u << bit;
            }
            return new(quotient);
        }

        public override string ToString() => Length <= 1 ? this[0].ToString() : DividedBy(1_000_000_000, out uint last).ToString() + last.ToString("D9");
    }
}
