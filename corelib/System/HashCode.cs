namespace System;

/// Unlike .NET's, it gives the same values in every run.
public struct HashCode
{
    uint state;

    public void Add<T>(T value) => state = Mix(state, value);
    public void Add<T>(T value, Collections.Generic.IEqualityComparer<T> comparer) => Add(value == null || comparer == null ? value?.GetHashCode() ?? 0 : comparer.GetHashCode(value));
    public int ToHashCode() => (int)state;

    static uint Mix<T>(uint state, T value) => (Numerics.BitOperations.RotateLeft(state, 13) + (uint)(value == null ? 0 : value.GetHashCode()) + 1) * 0x85EBCA6B;

    public static int Combine<T1>(T1 value1) => (int)Mix(0, value1);
    public static int Combine<T1, T2>(T1 value1, T2 value2) =>
        (int)Mix((uint)Combine(value1), value2);
    public static int Combine<T1, T2, T3>(T1 value1, T2 value2, T3 value3) =>
        (int)Mix((uint)Combine(value1, value2), value3);
    public static int Combine<T1, T2, T3, T4>(T1 value1, T2 value2, T3 value3, T4 value4) =>
        (int)Mix((uint)Combine(value1, value2, value3), value4);
    public static int Combine<T1, T2, T3, T4, T5>(T1 value1, T2 value2, T3 value3, T4 value4, T5 value5) =>
        (int)Mix((uint)Combine(value1, value2, value3, value4), value5);
    public static int Combine<T1, T2, T3, T4, T5, T6>(T1 value1, T2 value2, T3 value3, T4 value4, T5 value5, T6 value6) =>
        (int)Mix((uint)Combine(value1, value2, value3, value4, value5), value6);
    public static int Combine<T1, T2, T3, T4, T5, T6, T7>(T1 value1, T2 value2, T3 value3, T4 value4, T5 value5, T6 value6, T7 value7) =>
        (int)Mix((uint)Combine(value1, value2, value3, value4, value5, value6), value7);
    public static int Combine<T1, T2, T3, T4, T5, T6, T7, T8>(T1 value1, T2 value2, T3 value3, T4 value4, T5 value5, T6 value6, T7 value7, T8 value8) =>
        (int)Mix((uint)Combine(value1, value2, value3, value4, value5, value6, value7), value8);
}
