namespace System;

/// Knuth's subtractive generator, seeded as .NET seeds it, so that a seed gives the same numbers.
public class Random
{
    const int Modulus = int.MaxValue, Size = 55;
    /// Counts from 1.
    readonly int[] state = new int[Size + 1];
    int near, far = 21;

    public static Random Shared { get; } = new();
    public Random() : this(Diagnostics.Stopwatch.GetTimestamp().GetHashCode() ^ new object().GetHashCode()) { }

    public Random(int Seed)
    {
        int previous = state[Size] = 161803398 - (Seed == int.MinValue ? Modulus : Math.Abs(Seed)), current = 1;
        for (int i = 1; i < Size; i++)
        {
            state[21 * i % Size] = current;
            (previous, current) = (current, Wrap(previous - current));
        }
        for (int round = 0; round < 4; round++)
            for (int i = 1; i <= Size; i++) state[i] = Wrap(state[i] - state[1 + (i + 30) % Size]);
    }

    static int Wrap(int difference) => difference < 0 ? difference + Modulus : difference;

    int Step()
    {
        (near, far) = (near % Size + 1, far % Size + 1);
        int difference = state[near] - state[far];
        return state[near] = Wrap(difference == Modulus ? difference - 1 : difference);
    }

    protected virtual double Sample() => Step() * (1.0 / Modulus);
    public virtual int Next() => Step();
    public virtual double NextDouble() => Sample();
    public virtual float NextSingle() => (float)Sample() is < 1 and var sample ? sample : NextSingle();
    public virtual void NextBytes(byte[] buffer) => NextBytes(buffer.AsSpan());
    public virtual void NextBytes(Span<byte> buffer) { foreach (ref byte part in buffer) part = (byte)Step(); }

    public virtual int Next(int maxValue)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(maxValue);
        return (int)(Sample() * maxValue);
    }

    public virtual int Next(int minValue, int maxValue)
    {
        if (minValue > maxValue) throw Crossed();
        long range = (long)maxValue - minValue;
        return (int)((long)((range <= Modulus ? Sample() : WideSample()) * range) + minValue);
    }

    /// A second step gives the sign, for 32 bits in all.
    double WideSample() => ((double)Step() * (Step() % 2 == 0 ? -1 : 1) + (Modulus - 1)) / (2.0 * Modulus - 1);
    ulong NextBits() => (uint)Next(1 << 22) | (ulong)Next(1 << 22) << 22 | (ulong)Next(1 << 20) << 44;
    static Exception Crossed() => new ArgumentOutOfRangeException("minValue", "'minValue' cannot be greater than maxValue.");

    public virtual long NextInt64() => NextInt64(long.MaxValue);
    public virtual long NextInt64(long maxValue) => NextInt64(0, maxValue);

    public virtual long NextInt64(long minValue, long maxValue)
    {
        ulong range = minValue <= maxValue ? (ulong)(maxValue - minValue) : throw Crossed(), drawn;
        if (range <= 1) return minValue;
        do drawn = NextBits() >> Numerics.BitOperations.LeadingZeroCount(range - 1);
        while (drawn >= range);
        return minValue + (long)drawn;
    }

    public void Shuffle<T>(T[] values) => Shuffle(values.AsSpan());

    public void Shuffle<T>(Span<T> values)
    {
        for (int i = 0; i < values.Length - 1; i++)
        {
            int other = Next(i, values.Length);
            (values[i], values[other]) = (values[other], values[i]);
        }
    }
}
