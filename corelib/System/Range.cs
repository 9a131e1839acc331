namespace System;

public readonly struct Index : IEquatable<Index>
{
    /// Complemented if it counts from the end.
    readonly int bits;

    public Index(int value, bool fromEnd = false)
    {
        Collections.Generic.Items.NonNegative(value);
        bits = fromEnd ? ~value : value;
    }

    public static Index Start => default;
    public static Index End => FromEnd(0);
    public static Index FromStart(int value) => new(value);
    public static Index FromEnd(int value) => new(value, fromEnd: true);
    public static implicit operator Index(int value) => new(value);

    public int Value => bits < 0 ? ~bits : bits;
    public bool IsFromEnd => bits < 0;
    public int GetOffset(int length) => bits < 0 ? length - ~bits : bits;
    public bool Equals(Index other) => bits == other.bits;
    public override bool Equals(object value) => value is Index other && Equals(other);
    public override int GetHashCode() => bits;
    public override string ToString() => (IsFromEnd ? "^" : "") + Value;
}

public readonly struct Range(Index start, Index end) : IEquatable<Range>
{
    public Index Start => start;
    public Index End => end;
    public static Range All => new(Index.Start, Index.End);
    public static Range StartAt(Index start) => new(start, Index.End);
    public static Range EndAt(Index end) => new(Index.Start, end);

    public (int Offset, int Length) GetOffsetAndLength(int length)
    {
        int from = start.GetOffset(length), to = end.GetOffset(length);
        return (uint)to <= (uint)length && (uint)from <= (uint)to ? (from, to - from) : throw new ArgumentOutOfRangeException(nameof(length));
    }

    public bool Equals(Range other) => start.Equals(other.Start) && end.Equals(other.End);
    public override bool Equals(object value) => value is Range other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(start, end);
    public override string ToString() => start + ".." + end;
}
