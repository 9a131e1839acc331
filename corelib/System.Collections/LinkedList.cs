namespace System.Collections.Generic;

public sealed class LinkedListNode<T>(T value)
{
    public T Value { get; set; } = value;
    public LinkedList<T> List { get; internal set; }
    public LinkedListNode<T> Next { get; internal set; }
    public LinkedListNode<T> Previous { get; internal set; }
}

public class LinkedList<T> : ICollection<T>, IReadOnlyCollection<T>
{
    int version;

    public LinkedList() { }
    public LinkedList(IEnumerable<T> collection) { foreach (T item in collection) AddLast(item); }

    public int Count { get; private set; }
    public LinkedListNode<T> First { get; private set; }
    public LinkedListNode<T> Last { get; private set; }

    public LinkedListNode<T> AddFirst(T value) => Insert(null, new(value), First);
    public LinkedListNode<T> AddLast(T value) => Insert(Last, new(value), null);
    public LinkedListNode<T> AddAfter(LinkedListNode<T> node, T value) => Insert(Own(node), new(value), node.Next);
    public LinkedListNode<T> AddBefore(LinkedListNode<T> node, T value) => Insert(Own(node).Previous, new(value), node);
    public void AddFirst(LinkedListNode<T> node) => Insert(null, node, First);
    public void AddLast(LinkedListNode<T> node) => Insert(Last, node, null);
    public void AddAfter(LinkedListNode<T> node, LinkedListNode<T> newNode) => Insert(Own(node), newNode, node.Next);
    public void AddBefore(LinkedListNode<T> node, LinkedListNode<T> newNode) => Insert(Own(node).Previous, newNode, node);
    public void RemoveFirst() => Remove(First ?? throw Empty());
    public void RemoveLast() => Remove(Last ?? throw Empty());
    public void Clear() { while (Count > 0) RemoveLast(); }
    public bool Contains(T value) => Find(value) != null;
    public void CopyTo(T[] array, int index) => Items.CopyTo(this, Count, array, index);
    void ICollection<T>.Add(T item) => AddLast(item);

    static Exception Empty() => new InvalidOperationException("The LinkedList is empty.");
    LinkedListNode<T> Own(LinkedListNode<T> node) => node.List == this ? node : throw new InvalidOperationException("The LinkedList node does not belong to current LinkedList.");

    LinkedListNode<T> Insert(LinkedListNode<T> before, LinkedListNode<T> node, LinkedListNode<T> after)
    {
        if (node.List != null) throw new InvalidOperationException("The LinkedList node already belongs to a LinkedList.");
        node.List = this;
        Join(before, node);
        Join(node, after);
        Count++;
        return node;
    }

    /// Null stands for an end of the list.
    void Join(LinkedListNode<T> before, LinkedListNode<T> after)
    {
        if (before == null) First = after; else before.Next = after;
        if (after == null) Last = before; else after.Previous = before;
        version++;
    }

    public void Remove(LinkedListNode<T> node)
    {
        Join(Own(node).Previous, node.Next);
        (node.List, node.Next, node.Previous) = (null, null, null);
        Count--;
    }

    public bool Remove(T value)
    {
        if (Find(value) is not { } node) return false;
        Remove(node);
        return true;
    }

    public LinkedListNode<T> Find(T value)
    {
        LinkedListNode<T> node = First;
        while (node != null && !EqualityComparer<T>.Default.Equals(node.Value, value)) node = node.Next;
        return node;
    }

    public Enumerator GetEnumerator() => new(this);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    public struct Enumerator(LinkedList<T> list) : IEnumerator<T>
    {
        readonly int version = list.version;
        LinkedListNode<T> next = list.First;

        public T Current { get; private set; }
        object IEnumerator.Current => Current;
        void IEnumerator.Reset() => next = list.First;
        public void Dispose() { }

        public bool MoveNext()
        {
            if (version != list.version) Items.ThrowModified();
            if (next == null) return false;
            (Current, next) = (next.Value, next.Next);
            return true;
        }
    }
}
