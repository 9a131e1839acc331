// What the C# compiler refers to for patterns, ranges, `params` spans and collection expressions.
using System.Collections.Generic;

namespace System.Runtime.CompilerServices
{
    public interface ITuple
    {
        int Length { get; }
        object this[int index] { get; }
    }

    public sealed class SwitchExpressionException() : InvalidOperationException("Non-exhaustive switch expression failed to match its input.")
    {
        public SwitchExpressionException(object unmatchedValue) : this() => UnmatchedValue = unmatchedValue;
        public object UnmatchedValue { get; }
        public override string Message => UnmatchedValue == null ? base.Message : base.Message + "\nUnmatched value was " + UnmatchedValue + ".";
    }

    public static partial class RuntimeHelpers
    {
        /// Records call this before they print themselves. Here an overflow ends the program instead.
        public static void EnsureSufficientExecutionStack() { }

        public static T[] GetSubArray<T>(T[] array, Range range)
        {
            ArgumentNullException.ThrowIfNull(array);
            var (offset, length) = range.GetOffsetAndLength(array.Length);
            T[] part = array.GetType() == typeof(T[]) ? new T[length] : (T[])Array.CreateInstance(array.GetType().GetElementType(), length);
            Array.Copy(array, offset, part, 0, length);
            return part;
        }
    }

    public class StrongBox<T>(T value)
    {
        public T Value = value;
        public StrongBox() : this(default) { }
    }

    [InlineArray(2)] public struct InlineArray2<T> { T first; }
    [InlineArray(3)] public struct InlineArray3<T> { T first; }
    [InlineArray(4)] public struct InlineArray4<T> { T first; }
    [InlineArray(5)] public struct InlineArray5<T> { T first; }
    [InlineArray(6)] public struct InlineArray6<T> { T first; }
    [InlineArray(7)] public struct InlineArray7<T> { T first; }
    [InlineArray(8)] public struct InlineArray8<T> { T first; }
    [InlineArray(9)] public struct InlineArray9<T> { T first; }
    [InlineArray(10)] public struct InlineArray10<T> { T first; }
    [InlineArray(11)] public struct InlineArray11<T> { T first; }
    [InlineArray(12)] public struct InlineArray12<T> { T first; }
    [InlineArray(13)] public struct InlineArray13<T> { T first; }
    [InlineArray(14)] public struct InlineArray14<T> { T first; }
    [InlineArray(15)] public struct InlineArray15<T> { T first; }
    [InlineArray(16)] public struct InlineArray16<T> { T first; }
}

namespace System.Runtime.InteropServices
{
    public static class CollectionsMarshal
    {
        public static Span<T> AsSpan<T>(List<T> list) => list == null ? default : list.Span;

        public static void SetCount<T>(List<T> list, int count)
        {
            if (Items.NonNegative(count) > list.Count) list.Open(list.Count, count - list.Count);
            else list.RemoveRange(count, list.Count - count);
        }

        public static ref TValue GetValueRefOrAddDefault<TKey, TValue>(Dictionary<TKey, TValue> dictionary, TKey key, out bool exists) =>
            ref dictionary.table.FindOrAdd(key, out exists);

        public static ref TValue GetValueRefOrNullRef<TKey, TValue>(Dictionary<TKey, TValue> dictionary, TKey key) =>
            ref dictionary.table.Find(key) is >= 0 and var index ? ref dictionary.table.Entries[index].Value : ref Unsafe.NullRef<TValue>();
    }
}

namespace System.Runtime.ExceptionServices
{
    /// The stack trace starts again at `Throw`.
    public sealed class ExceptionDispatchInfo(Exception source)
    {
        public static ExceptionDispatchInfo Capture(Exception source) => new(source);
        public static void Throw(Exception source) => throw source;
        public Exception SourceException => source;
        public void Throw() => throw source;
    }
}
