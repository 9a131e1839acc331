// Parts of arrays that, unlike spans, can be kept on the heap.
using System.Collections;
using System.Collections.Generic;

namespace System
{
    public readonly struct ArraySegment<T>(T[] array, int offset, int count) : IReadOnlyList<T>
    {
        public ArraySegment(T[] array) : this(array, 0, array.Length) { }

        public T[] Array => array;
        public int Offset => offset;
        public int Count { get; } = new ReadOnlySpan<T>(array, offset, count).Length;
        public T this[int index] { get => array[Position(index)]; set => array[Position(index)] = value; }
        int Position(int index) => (uint)index < (uint)Count ? offset + index : throw new ArgumentOutOfRangeException(nameof(index));
        public ArraySegment<T> Slice(int index) => Slice(index, Count - index);
        public ArraySegment<T> Slice(int index, int count) => new(array, offset + index, ((ReadOnlySpan<T>)this).Slice(index, count).Length);
        public T[] ToArray() => ((ReadOnlySpan<T>)this).ToArray();
        public static implicit operator ArraySegment<T>(T[] array) => new(array);

        public Enumerator GetEnumerator() => new(this);
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public struct Enumerator(ArraySegment<T> segment) : IEnumerator<T>
        {
            int index = -1;
            public bool MoveNext() => ++index < segment.Count;
            public T Current => segment[index];
            object IEnumerator.Current => Current;
            public void Reset() => index = -1;
            public void Dispose() { }
        }
    }

    public readonly struct Memory<T>
    {
        readonly ReadOnlyMemory<T> part;

        Memory(ReadOnlyMemory<T> part) => this.part = part;
        public Memory(T[] array) => part = new(array);
        public Memory(T[] array, int start, int length) => part = new(array, start, length);

        public static Memory<T> Empty => default;
        public int Length => part.Length;
        public bool IsEmpty => part.IsEmpty;
        public Span<T> Span => new(ref part.Span._reference, Length);
        public Memory<T> Slice(int start) => new(part.Slice(start));
        public Memory<T> Slice(int start, int length) => new(part.Slice(start, length));
        public void CopyTo(Memory<T> destination) => part.CopyTo(destination);
        public T[] ToArray() => part.ToArray();
        public override string ToString() => part.ToString().Replace("System.ReadOnlyMemory<", "System.Memory<");
        public static implicit operator Memory<T>(T[] array) => new(array);
        public static implicit operator ReadOnlyMemory<T>(Memory<T> memory) => memory.part;
    }

    public readonly struct ReadOnlyMemory<T>
    {
        readonly T[] array;
        readonly int start;

        public ReadOnlyMemory(T[] array) : this(array, 0, array?.Length ?? 0) { }

        public ReadOnlyMemory(T[] array, int start, int length)
        {
            ThrowHelper.CheckRange(start, length, array?.Length ?? 0);
            (this.array, this.start, Length) = (array, start, length);
        }

        public static ReadOnlyMemory<T> Empty => default;
        public int Length { get; }
        public bool IsEmpty => Length == 0;
        public ReadOnlySpan<T> Span => new(array, start, Length);
        public ReadOnlyMemory<T> Slice(int start) => Slice(start, Length - start);
        public ReadOnlyMemory<T> Slice(int start, int length) => new(array, this.start + start, Span.Slice(start, length).Length);
        public void CopyTo(Memory<T> destination) => Span.CopyTo(destination.Span);
        public T[] ToArray() => Span.ToArray();
        public override string ToString() => typeof(T) == typeof(char) ? Span.ToString() : $"System.ReadOnlyMemory<{typeof(T).Name}>[{Length}]";
        public static implicit operator ReadOnlyMemory<T>(T[] array) => new(array);
    }
}

namespace System.Buffers
{
    public delegate void SpanAction<T, in TArg>(Span<T> span, TArg arg);

    /// The shared pool keeps nothing: it hands out new arrays, of the sizes that .NET's would.
    public class ArrayPool<T>
    {
        public static ArrayPool<T> Shared { get; } = new();
        public virtual T[] Rent(int minimumLength) => minimumLength == 0 ? [] : new T[Numerics.BitOperations.RoundUpToPowerOf2((uint)Math.Max(minimumLength, 16))];
        public virtual void Return(T[] array, bool clearArray = false) { if (clearArray) Array.Clear(array); }
    }
}
