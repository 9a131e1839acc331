using System.Runtime.InteropServices;

namespace System;

public readonly ref partial struct Span<T>
{
    internal readonly ref T _reference;
    readonly int _length;

    internal Span(ref T reference, int length) { _reference = ref reference; _length = length; }
    public Span(ref T reference) : this(ref reference, 1) { }
    public Span(T[] array, int start, int length) => this = new Span<T>(array).Slice(start, length);

    public unsafe Span(void* pointer, int length) : this(ref Unsafe.AsRef<T>(pointer), length)
    {
        if (length < 0) ThrowHelper.ThrowArgumentOutOfRange();
    }

    public Span(T[] array)
    {
        if (array == null) return;
        if (default(T) == null && !typeof(T).IsValueType && array.GetType() != typeof(T[])) throw new ArrayTypeMismatchException();
        _reference = ref MemoryMarshal.GetArrayDataReference(array);
        _length = array.Length;
    }

    public static Span<T> Empty => default;
    public int Length => _length;
    public bool IsEmpty => _length == 0;
    public ref T GetPinnableReference() => ref _length == 0 ? ref Unsafe.NullRef<T>() : ref _reference;

    public ref T this[int index]
    {
        get
        {
            if ((uint)index >= (uint)_length) ThrowHelper.ThrowIndexOutOfRange();
            return ref Unsafe.Add(ref _reference, (nint)(uint)index);
        }
    }

    public Span<T> Slice(int start) => Slice(start, _length - start);

    public Span<T> Slice(int start, int length)
    {
        ThrowHelper.CheckRange(start, length, _length);
        return new Span<T>(ref Unsafe.Add(ref _reference, start), length);
    }

    public void Clear() => Fill(default);

    public void Fill(T value)
    {
        for (int i = 0; i < _length; i++) Unsafe.Add(ref _reference, i) = value;
    }

    public void CopyTo(Span<T> destination) => ((ReadOnlySpan<T>)this).CopyTo(destination);
    public bool TryCopyTo(Span<T> destination) => ((ReadOnlySpan<T>)this).TryCopyTo(destination);
    public T[] ToArray() => ((ReadOnlySpan<T>)this).ToArray();
    public override string ToString() => typeof(T) == typeof(char) ? ((ReadOnlySpan<T>)this).ToString() : "System.Span<" + typeof(T).Name + ">[" + _length + "]";

    public static implicit operator Span<T>(T[] array) => new Span<T>(array);
    public static implicit operator Span<T>(ArraySegment<T> segment) => new(segment.Array, segment.Offset, segment.Count);
    public static bool operator ==(Span<T> left, Span<T> right) => left._length == right._length && Unsafe.AreSame(in left._reference, in right._reference);
    public static bool operator !=(Span<T> left, Span<T> right) => !(left == right);
    public override bool Equals(object obj) => throw new NotSupportedException("Equals() on Span and ReadOnlySpan is not supported. Use operator== instead.");
    public override int GetHashCode() => throw new NotSupportedException("GetHashCode() on Span and ReadOnlySpan is not supported.");
    public static implicit operator ReadOnlySpan<T>(Span<T> span) => new ReadOnlySpan<T>(ref span._reference, span._length);

    public Enumerator GetEnumerator() => new Enumerator(this);

    public ref struct Enumerator : IDisposable
    {
        readonly Span<T> span;
        int index;
        internal Enumerator(Span<T> span) { this.span = span; index = -1; }
        public bool MoveNext() => ++index < span.Length;
        void IDisposable.Dispose() { }
        public ref T Current => ref span[index];
    }
}

public readonly ref partial struct ReadOnlySpan<T>
{
    internal readonly ref T _reference;
    readonly int _length;

    internal ReadOnlySpan(ref T reference, int length) { _reference = ref reference; _length = length; }
    public ReadOnlySpan(ref readonly T reference) : this(ref Unsafe.AsRef(in reference), 1) { }
    public ReadOnlySpan(T[] array, int start, int length) => this = new ReadOnlySpan<T>(array).Slice(start, length);
    public unsafe ReadOnlySpan(void* pointer, int length) => this = new Span<T>(pointer, length);

    public ReadOnlySpan(T[] array)
    {
        if (array == null) return;
        _reference = ref MemoryMarshal.GetArrayDataReference(array);
        _length = array.Length;
    }

    public static ReadOnlySpan<T> Empty => default;
    public int Length => _length;
    public bool IsEmpty => _length == 0;
    public ref readonly T GetPinnableReference() => ref _length == 0 ? ref Unsafe.NullRef<T>() : ref _reference;

    public ref readonly T this[int index]
    {
        get
        {
            if ((uint)index >= (uint)_length) ThrowHelper.ThrowIndexOutOfRange();
            return ref Unsafe.Add(ref _reference, (nint)(uint)index);
        }
    }

    public ReadOnlySpan<T> Slice(int start) => Slice(start, _length - start);

    public ReadOnlySpan<T> Slice(int start, int length)
    {
        ThrowHelper.CheckRange(start, length, _length);
        return new ReadOnlySpan<T>(ref Unsafe.Add(ref _reference, start), length);
    }

    public void CopyTo(Span<T> destination)
    {
        if (_length > destination.Length) throw new ArgumentException("Destination is too short.", nameof(destination));
        Buffer.Move(ref destination._reference, ref _reference, _length);
    }

    public bool TryCopyTo(Span<T> destination)
    {
        if (_length <= destination.Length) CopyTo(destination);
        return _length <= destination.Length;
    }

    public static ReadOnlySpan<T> CastUp<TDerived>(ReadOnlySpan<TDerived> items) => new(ref Unsafe.As<TDerived, T>(ref items._reference), items.Length);

    public T[] ToArray()
    {
        var array = new T[_length];
        CopyTo(array);
        return array;
    }

    public override string ToString() => typeof(T) == typeof(char)
        ? string.Create(ref Unsafe.As<T, char>(ref _reference), _length)
        : "System.ReadOnlySpan<" + typeof(T).Name + ">[" + _length + "]";

    public static implicit operator ReadOnlySpan<T>(T[] array) => new ReadOnlySpan<T>(array);
    public static implicit operator ReadOnlySpan<T>(ArraySegment<T> segment) => new(segment.Array, segment.Offset, segment.Count);
    public static bool operator ==(ReadOnlySpan<T> left, ReadOnlySpan<T> right) => left._length == right._length && Unsafe.AreSame(in left._reference, in right._reference);
    public static bool operator !=(ReadOnlySpan<T> left, ReadOnlySpan<T> right) => !(left == right);
    public override bool Equals(object obj) => throw new NotSupportedException("Equals() on Span and ReadOnlySpan is not supported. Use operator== instead.");
    public override int GetHashCode() => throw new NotSupportedException("GetHashCode() on Span and ReadOnlySpan is not supported.");

    public Enumerator GetEnumerator() => new Enumerator(this);

    public ref struct Enumerator : IDisposable
    {
        readonly ReadOnlySpan<T> span;
        int index;
        internal Enumerator(ReadOnlySpan<T> span) { this.span = span; index = -1; }
        public bool MoveNext() => ++index < span.Length;
        void IDisposable.Dispose() { }
        public ref readonly T Current => ref span[index];
    }
}

public static class Buffer
{
    [MethodImpl(InternalCall)] static extern void Memmove(ref byte destination, ref byte source, nuint length);

    public static unsafe void MemoryCopy(void* source, void* destination, long destinationSizeInBytes, long sourceBytesToCopy)
    {
        if (sourceBytesToCopy > destinationSizeInBytes) throw new ArgumentOutOfRangeException(nameof(sourceBytesToCopy));
        Memmove(ref *(byte*)destination, ref *(byte*)source, checked((nuint)sourceBytesToCopy));
    }

    public static void BlockCopy(Array src, int srcOffset, Array dst, int dstOffset, int count) => Bytes(src).Slice(srcOffset, count).CopyTo(Bytes(dst)[dstOffset..]);
    public static byte GetByte(Array array, int index) => Bytes(array).Slice(index, 1)[0];
    public static void SetByte(Array array, int index, byte value) => Bytes(array).Slice(index, 1)[0] = value;
    public static unsafe void MemoryCopy(void* source, void* destination, ulong destinationSizeInBytes, ulong sourceBytesToCopy) =>
        MemoryCopy(source, destination, (long)Math.Min(destinationSizeInBytes, long.MaxValue), checked((long)sourceBytesToCopy));

    public static int ByteLength(Array array) => Bytes(array).Length;

    static unsafe Span<byte> Bytes(Array array)
    {
        Type element = array.GetType().GetElementType();
        if (!element.IsPrimitive) throw new ArgumentException("Object must be an array of primitives.", nameof(array));
        return new Span<byte>((void*)StubHelpers.ArrayData(array), checked(array.Length * RuntimeHelpers.SizeOf(element.TypeHandle)));
    }

    internal static void Move<T>(ref T destination, ref T source, int count) =>
        Memmove(ref Unsafe.As<T, byte>(ref destination), ref Unsafe.As<T, byte>(ref source), (nuint)count * (nuint)Unsafe.SizeOf<T>());
}
