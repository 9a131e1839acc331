namespace System.Collections.Generic;

public abstract class EqualityComparer<T> : IEqualityComparer<T>, IEqualityComparer
{
    public static EqualityComparer<T> Default { get; } = (EqualityComparer<T>)(
        typeof(IEquatable<T>).IsAssignableFrom(typeof(T)) ? Activator.CreateLike(typeof(GenericEqualityComparer<int>), typeof(T))
        : typeof(T).IsEnum ? new EnumEqualityComparer<T>()
        : new ObjectEqualityComparer<T>());

    public static EqualityComparer<T> Create(Func<T, T, bool> equals, Func<T, int> getHashCode = null) => new Delegating(equals, getHashCode);
    public abstract bool Equals(T x, T y);
    public abstract int GetHashCode(T obj);
    bool IEqualityComparer.Equals(object x, object y) => x == y || x != null && y != null && Equals((T)x, (T)y);
    int IEqualityComparer.GetHashCode(object obj) => obj == null ? 0 : GetHashCode((T)obj);

    sealed class Delegating(Func<T, T, bool> equals, Func<T, int> getHashCode) : EqualityComparer<T>
    {
        public override bool Equals(T x, T y) => equals(x, y);
        public override int GetHashCode(T obj) => getHashCode != null ? getHashCode(obj) : throw new NotSupportedException();
    }
}

sealed class GenericEqualityComparer<T> : EqualityComparer<T> where T : IEquatable<T>
{
    public override bool Equals(T x, T y) => x == null ? y == null : y != null && x.Equals(y);
    public override int GetHashCode(T obj) => obj == null ? 0 : obj.GetHashCode();
}

sealed class ObjectEqualityComparer<T> : EqualityComparer<T>
{
    public override bool Equals(T x, T y) => x == null ? y == null : y != null && x.Equals(y);
    public override int GetHashCode(T obj) => obj == null ? 0 : obj.GetHashCode();
}

/// Reads the bits, where the methods of Enum would box.
sealed class EnumEqualityComparer<T> : EqualityComparer<T>
{
    public override bool Equals(T x, T y) => Bits(x) == Bits(y);
    public override int GetHashCode(T obj) => Bits(obj).GetHashCode();

    static long Bits(T value)
    {
        long bits = 0;
        Unsafe.As<long, T>(ref bits) = value;
        return bits;
    }
}

public sealed class ReferenceEqualityComparer : IEqualityComparer<object>
{
    public static ReferenceEqualityComparer Instance { get; } = new();
    public new bool Equals(object x, object y) => x == y;
    public int GetHashCode(object obj) => RuntimeHelpers.GetHashCode(obj);
}

public abstract class Comparer<T> : IComparer<T>, IComparer
{
    public static Comparer<T> Default { get; } = (Comparer<T>)(
        typeof(IComparable<T>).IsAssignableFrom(typeof(T)) ? Activator.CreateLike(typeof(GenericComparer<int>), typeof(T)) : new ObjectComparer<T>());

    public static Comparer<T> Create(Comparison<T> comparison) => new Delegating(comparison ?? throw new ArgumentNullException(nameof(comparison)));
    public abstract int Compare(T x, T y);
    int IComparer.Compare(object x, object y) => x == null ? y == null ? 0 : -1 : y == null ? 1 : Compare((T)x, (T)y);

    sealed class Delegating(Comparison<T> comparison) : Comparer<T>
    {
        public override int Compare(T x, T y) => comparison(x, y);
    }
}

sealed class GenericComparer<T> : Comparer<T> where T : IComparable<T>
{
    public override int Compare(T x, T y) => x == null ? y == null ? 0 : -1 : y == null ? 1 : x.CompareTo(y);
}

sealed class ObjectComparer<T> : Comparer<T>
{
    public override int Compare(T x, T y) => ((object)x, (object)y) switch
    {
        var (a, b) when a == b => 0,
        (null, _) => -1,
        (_, null) => 1,
        (IComparable a, var b) => a.CompareTo(b),
        (var a, IComparable b) => -b.CompareTo(a),
        _ => throw new ArgumentException("At least one object must implement IComparable."),
    };
}
