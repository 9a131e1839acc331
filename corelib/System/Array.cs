using System.Collections;

namespace System;

public abstract partial class Array : ICloneable, IEnumerable
{
    /// Of all dimensions together.
    int _length;

    public int Length => _length;
    public long LongLength => _length;
    public int Rank => Math.Max(BoundedRank, 1);
    public int GetLength(int dimension) => Bound(dimension, lower: false);
    public int GetLowerBound(int dimension) => Bound(dimension, lower: true);
    public int GetUpperBound(int dimension) => GetLowerBound(dimension) + GetLength(dimension) - 1;
    public long GetLongLength(int dimension) => GetLength(dimension);
    public object Clone() => MemberwiseClone();

    /// How the runtime's MethodTable begins.
    struct Sizes
    {
        uint element;
        /// Where the elements begin: after a header, then a length and a lower bound for each dimension.
        public uint Base;
    }

    const int LengthOffset = 8, HeaderSize = 16;
    unsafe Sizes* Table { [MethodImpl(AggressiveInlining)] get => (Sizes*)Unsafe.Add(ref Unsafe.As<int, nint>(ref _length), -1); }
    /// Zero for a vector.
    unsafe int BoundedRank { [MethodImpl(AggressiveInlining)] get => (int)(Table->Base - HeaderSize) >> 3; }

    [MethodImpl(AggressiveInlining)]
    int Bound(int dimension, bool lower)
    {
        int rank = BoundedRank;
        if ((uint)dimension < (uint)rank) return Unsafe.Add(ref _length, (HeaderSize - LengthOffset) / 4 + dimension + (lower ? rank : 0));
        if (dimension != 0) ThrowHelper.ThrowIndexOutOfRange();
        return lower ? 0 : _length;
    }

    // These count elements from zero, in the order of memory.
    [MethodImpl(InternalCall)] extern object GetAt(int position);
    [MethodImpl(InternalCall)] extern void SetAt(int position, object value);
    [MethodImpl(InternalCall)] static extern void ClearAt(Array array, int position, int count);
    [MethodImpl(InternalCall)] static extern void MoveAt(Array source, int from, Array destination, int to, int count);
    /// False, with nothing copied, unless both are vectors of one type and the ranges lie inside them.
    [MethodImpl(InternalCall)] static extern bool TryMoveInVectors(Array source, int from, Array destination, int to, int count);

    /// False, with nothing copied, unless every element of `source` fits `destination` as it is.
    static unsafe bool TryMove(Array source, int from, Array destination, int to, int count)
    {
        if (source.Table != destination.Table && !ElementsFit(source, destination)) return false;
        MoveAt(source, from, destination, to, count);
        return true;
    }

    [MethodImpl(InternalCall)] static extern bool ElementsFit(Array source, Array destination);
    [MethodImpl(InternalCall)] static extern Array Create(Type elementType, int[] lengths, int[] lowerBounds);

    // For the Set and Address methods of arrays with bounds.
    [MethodImpl(InternalCall)] static extern void CheckStore(Array array, object value);

    static void CheckElementType(Array array, RuntimeTypeHandle type)
    {
        if (array.GetType().GetElementType().handle != type.Value) throw new ArrayTypeMismatchException();
    }

    public static Array CreateInstance(Type elementType, int length) => CreateInstance(elementType, new[] { length });
    public static Array CreateInstance(Type elementType, int length1, int length2) => CreateInstance(elementType, new[] { length1, length2 });
    public static Array CreateInstance(Type elementType, int length1, int length2, int length3) => CreateInstance(elementType, new[] { length1, length2, length3 });
    public static Array CreateInstance(Type elementType, params int[] lengths) => CreateInstance(elementType, lengths, new int[lengths.Length]);

    public static Array CreateInstance(Type elementType, int[] lengths, int[] lowerBounds)
    {
        ArgumentNullException.ThrowIfNull(elementType);
        if (lengths.Length == 0 || lengths.Length != lowerBounds.Length) throw new ArgumentException("There must be one lower bound for each length.");
        foreach (int length in lengths)
            if (length < 0) throw new ArgumentOutOfRangeException(nameof(lengths));
        return Create(elementType, lengths, lowerBounds);
    }

    int Position(int[] indices)
    {
        if (indices.Length != Rank) throw new ArgumentException("Indices length does not match the array rank.");
        int position = 0;
        for (int dimension = 0; dimension < indices.Length; dimension++)
        {
            int index = indices[dimension] - GetLowerBound(dimension);
            if ((uint)index >= (uint)GetLength(dimension)) ThrowHelper.ThrowIndexOutOfRange();
            position = position * GetLength(dimension) + index;
        }
        return position;
    }

    public object GetValue(params int[] indices) => GetAt(Position(indices));
    public object GetValue(int index) => GetValue(new[] { index });
    public object GetValue(int index1, int index2) => GetValue(new[] { index1, index2 });
    public object GetValue(int index1, int index2, int index3) => GetValue(new[] { index1, index2, index3 });
    public object GetValue(long index) => GetValue(checked((int)index));
    public void SetValue(object value, long index) => SetValue(value, checked((int)index));
    public void SetValue(object value, int index1, int index2, int index3) => SetValue(value, new[] { index1, index2, index3 });
    public void SetValue(object value, params int[] indices) => SetAt(Position(indices), value);
    public void SetValue(object value, int index) => SetValue(value, new[] { index });
    public void SetValue(object value, int index1, int index2) => SetValue(value, new[] { index1, index2 });

    public static void Clear(Array array) => ClearAt(array, 0, array.Length);

    public static void Clear(Array array, int index, int length)
    {
        index -= array.GetLowerBound(0);
        if (index < 0 || length < 0 || length > array.Length - index) ThrowHelper.ThrowIndexOutOfRange();
        ClearAt(array, index, length);
    }

    public static void ConstrainedCopy(Array sourceArray, int sourceIndex, Array destinationArray, int destinationIndex, int length) =>
        Copy(sourceArray, sourceIndex, destinationArray, destinationIndex, length);

    public static void Copy(Array sourceArray, long sourceIndex, Array destinationArray, long destinationIndex, long length) =>
        Copy(sourceArray, checked((int)sourceIndex), destinationArray, checked((int)destinationIndex), checked((int)length));

    public void CopyTo(Array array, int index) => Copy(this, GetLowerBound(0), array, index, Length);
    public static void Copy(Array sourceArray, Array destinationArray, long length) => Copy(sourceArray, destinationArray, checked((int)length));

    public static void Copy(Array sourceArray, Array destinationArray, int length)
    {
        if (TryMoveInVectors(sourceArray, 0, destinationArray, 0, length)) return;
        Copy(sourceArray, sourceArray?.GetLowerBound(0) ?? 0, destinationArray, destinationArray?.GetLowerBound(0) ?? 0, length);
    }

    public static void Copy(Array sourceArray, int sourceIndex, Array destinationArray, int destinationIndex, int length)
    {
        if (TryMoveInVectors(sourceArray, sourceIndex, destinationArray, destinationIndex, length)) return;
        ArgumentNullException.ThrowIfNull(sourceArray);
        ArgumentNullException.ThrowIfNull(destinationArray);
        int from = sourceIndex - sourceArray.GetLowerBound(0), to = destinationIndex - destinationArray.GetLowerBound(0);
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        if (from < 0 || to < 0) ThrowHelper.ThrowArgumentOutOfRange();
        if (length > sourceArray.Length - from) throw new ArgumentException(
            "Source array was not long enough. Check the source index, length, and the array's lower bounds.", nameof(sourceArray));
        if (length > destinationArray.Length - to) throw new ArgumentException(
            "Destination array was not long enough. Check the destination index, length, and the array's lower bounds.", nameof(destinationArray));
        if (TryMove(sourceArray, from, destinationArray, to, length)) return;
        if (sourceArray.GetType().GetElementType() is var sourceType && destinationArray.GetType().GetElementType() is var destinationType
            && sourceType.IsValueType != destinationType.IsValueType && !sourceType.IsAssignableFrom(destinationType) && !destinationType.IsAssignableFrom(sourceType))
            throw new ArrayTypeMismatchException("Source array type cannot be assigned to destination array type.");
        for (int i = 0; i < length; i++) destinationArray.SetAt(to + i, sourceArray.GetAt(from + i));
    }

    public static T[] Empty<T>() => EmptyArray<T>.Value;

    public static void Resize<T>(ref T[] array, int newSize)
    {
        if (array?.Length == Collections.Generic.Items.NonNegative(newSize)) return;
        var resized = new T[newSize];
        if (array != null) TryMove(array, 0, resized, 0, Math.Min(array.Length, newSize));
        array = resized;
    }

    public IEnumerator GetEnumerator() => new Enumerator(this);

    static class EmptyArray<T>
    {
        internal static readonly T[] Value = new T[0];
    }

    sealed class Enumerator(Array array) : IEnumerator
    {
        int position = -1;
        public bool MoveNext() => position < array.Length && ++position < array.Length;
        public object Current => (uint)position < (uint)array.Length ? array.GetAt(position) : throw new InvalidOperationException();
        public void Reset() => position = -1;
    }
}
