// The collections that give back their items one at a time.
namespace System.Collections.Generic;

public class Stack<T>(int capacity) : IReadOnlyCollection<T>, ICollection
{
    T[] items = Items.Allocate<T>(capacity);
    int count, version;

    public Stack() : this(0) { }
    public Stack(IEnumerable<T> collection) : this(0) { foreach (T item in collection) Push(item); }

    public int Count => count;
    public T Peek() => TryPeek(out T top) ? top : throw Empty();
    public T Pop() => TryPop(out T top) ? top : throw Empty();
    static Exception Empty() => new InvalidOperationException("Stack empty.");

    public void Push(T item)
    {
        if (count == items.Length) Array.Resize(ref items, Items.Grown(count, 0));
        items[count++] = item;
        version++;
    }

    public bool TryPeek(out T result)
    {
        result = count == 0 ? default : items[count - 1];
        return count != 0;
    }

    public bool TryPop(out T result)
    {
        if (!TryPeek(out result)) return false;
        items[--count] = default;
        version++;
        return true;
    }

    public void Clear() { Array.Clear(items, 0, count); count = 0; version++; }
    public void TrimExcess() => Array.Resize(ref items, count);
    public int Capacity => items.Length;
    public int EnsureCapacity(int capacity) { if (capacity > Capacity) Array.Resize(ref items, Items.Grown(Capacity, capacity)); return Capacity; }
    public bool Contains(T item) => Search.Last(items.AsSpan(0, count), item) >= 0;
    public void CopyTo(T[] array, int arrayIndex) => Items.CopyTo(this, count, array, arrayIndex);
    public T[] ToArray() { var array = new T[count]; CopyTo(array, 0); return array; }

    public Enumerator GetEnumerator() => new(this);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    public struct Enumerator(Stack<T> stack) : IEnumerator<T>
    {
        readonly int version = stack.version;
        int left = stack.count;

        public T Current { get; private set; }
        object IEnumerator.Current => Current;
        void IEnumerator.Reset() => this = new(stack);
        public void Dispose() { }

        public bool MoveNext()
        {
            if (version != stack.version) Items.ThrowModified();
            if (left == 0) return false;
            Current = stack.items[--left];
            return true;
        }
    }
}

public class Queue<T>(int capacity) : IReadOnlyCollection<T>, ICollection
{
    T[] ring = Items.Allocate<T>(capacity);
    int head, count, version;

    public Queue() : this(0) { }
    public Queue(IEnumerable<T> collection) : this(0) { foreach (T item in collection) Enqueue(item); }

    public int Count => count;
    public T Peek() => TryPeek(out T first) ? first : throw Empty();
    public T Dequeue() => TryDequeue(out T first) ? first : throw Empty();
    internal static Exception Empty() => new InvalidOperationException("Queue empty.");
    int Slot(int position) => head + position < ring.Length ? head + position : head + position - ring.Length;

    public void Enqueue(T item)
    {
        if (count == ring.Length) (ring, head) = (Unrolled(Items.Grown(count, 0)), 0);
        ring[Slot(count++)] = item;
        version++;
    }

    public bool TryPeek(out T result)
    {
        result = count == 0 ? default : ring[head];
        return count != 0;
    }

    public bool TryDequeue(out T result)
    {
        if (!TryPeek(out result)) return false;
        ring[head] = default;
        head = Slot(1);
        count--;
        version++;
        return true;
    }

    T[] Unrolled(int length)
    {
        var array = new T[length];
        int beforeWrap = Math.Min(count, ring.Length - head);
        Array.Copy(ring, head, array, 0, beforeWrap);
        Array.Copy(ring, 0, array, beforeWrap, count - beforeWrap);
        return array;
    }

    public void Clear() { Array.Clear(ring); head = count = 0; version++; }
    public void TrimExcess() => (ring, head) = (ToArray(), 0);
    public int Capacity => ring.Length;
    public int EnsureCapacity(int capacity) { if (capacity > Capacity) (ring, head) = (Unrolled(Items.Grown(Capacity, capacity)), 0); return Capacity; }
    public bool Contains(T item) => Search.First(ToArray(), item) >= 0;
    public void CopyTo(T[] array, int arrayIndex) => Items.CopyTo(this, count, array, arrayIndex);
    public T[] ToArray() => Unrolled(count);

    public Enumerator GetEnumerator() => new(this);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    public struct Enumerator(Queue<T> queue) : IEnumerator<T>
    {
        readonly int version = queue.version;
        int next;

        public T Current { get; private set; }
        object IEnumerator.Current => Current;
        void IEnumerator.Reset() => next = 0;
        public void Dispose() { }

        public bool MoveNext()
        {
            if (version != queue.version) Items.ThrowModified();
            if (next == queue.count) return false;
            Current = queue.ring[queue.Slot(next++)];
            return true;
        }
    }
}

/// A heap with four children to a node, as in .NET, so that ties come out in the same order.
public class PriorityQueue<TElement, TPriority>(int initialCapacity, IComparer<TPriority> comparer)
{
    const int Arity = 4;
    readonly List<(TElement Element, TPriority Priority)> heap = new(initialCapacity);

    public PriorityQueue() : this(0, null) { }
    public PriorityQueue(int initialCapacity) : this(initialCapacity, null) { }
    public PriorityQueue(IComparer<TPriority> comparer) : this(0, comparer) { }

    public IComparer<TPriority> Comparer { get; } = comparer ?? Comparer<TPriority>.Default;
    public int Count => heap.Count;
    public void Clear() => heap.Clear();
    public TElement Peek() => TryPeek(out TElement first, out _) ? first : throw Queue<TElement>.Empty();
    public TElement Dequeue() => TryDequeue(out TElement first, out _) ? first : throw Queue<TElement>.Empty();

    public void Enqueue(TElement element, TPriority priority)
    {
        heap.Add((element, priority));
        for (int node = Count - 1, parent; node > 0 && Precedes(node, parent = (node - 1) / Arity); node = parent) Swap(node, parent);
    }

    public bool TryPeek(out TElement element, out TPriority priority)
    {
        (element, priority) = Count == 0 ? default : heap[0];
        return Count != 0;
    }

    public bool TryDequeue(out TElement element, out TPriority priority)
    {
        if (!TryPeek(out element, out priority)) return false;
        heap[0] = heap[^1];
        heap.RemoveAt(Count - 1);
        for (int node = 0, first; (first = Arity * node + 1) < Count;)
        {
            int least = first;
            for (int child = first + 1; child < Math.Min(first + Arity, Count); child++)
                if (Precedes(child, least)) least = child;
            if (!Precedes(least, node)) break;
            Swap(node, least);
            node = least;
        }
        return true;
    }

    bool Precedes(int a, int b) => Comparer.Compare(heap[a].Priority, heap[b].Priority) < 0;
    void Swap(int a, int b) => (heap[a], heap[b]) = (heap[b], heap[a]);
}
