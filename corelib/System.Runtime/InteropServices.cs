namespace System.Runtime.InteropServices;

public static partial class MemoryMarshal
{
    public static ref T GetReference<T>(Span<T> span) => ref span._reference;
    public static ref T GetReference<T>(ReadOnlySpan<T> span) => ref span._reference;
    public static Span<T> CreateSpan<T>(scoped ref T reference, int length) => new Span<T>(ref Unsafe.AsRef(in reference), length);
    public static ReadOnlySpan<T> CreateReadOnlySpan<T>(scoped ref readonly T reference, int length) => new ReadOnlySpan<T>(ref Unsafe.AsRef(in reference), length);
    // Both engines use the body in src/il/synthetic.rs, which serves an installed core library too.
    public static ref T GetArrayDataReference<T>(T[] array) => ref Unsafe.As<byte, T>(ref Unsafe.As<RawVector>(array).Data);
    public static Span<byte> AsBytes<T>(Span<T> span) => Cast<T, byte>(span);
    public static ReadOnlySpan<byte> AsBytes<T>(ReadOnlySpan<T> span) => Cast<T, byte>(span);
    public static ReadOnlySpan<TTo> Cast<TFrom, TTo>(ReadOnlySpan<TFrom> span) => Cast<TFrom, TTo>(new Span<TFrom>(ref span._reference, span.Length));
    public static T Read<T>(ReadOnlySpan<byte> source) => Unsafe.ReadUnaligned<T>(in source[..Unsafe.SizeOf<T>()]._reference);
    public static void Write<T>(Span<byte> destination, in T value) => Unsafe.WriteUnaligned(ref destination[..Unsafe.SizeOf<T>()]._reference, value);

    public static Span<TTo> Cast<TFrom, TTo>(Span<TFrom> span)
    {
        if (RuntimeHelpers.IsReferenceOrContainsReferences<(TFrom, TTo)>())
            throw new ArgumentException("Only value types without pointers or references are supported.");
        return new(ref Unsafe.As<TFrom, TTo>(ref span._reference), checked((int)((long)span.Length * Unsafe.SizeOf<TFrom>() / Unsafe.SizeOf<TTo>())));
    }

    /// The layout of every `T[]`.
    sealed class RawVector
    {
        internal long Length;
        internal byte Data;
    }
}

public static unsafe class Marshal
{
    [MethodImpl(InternalCall)] public static extern nint AllocHGlobal(nint cb);
    [MethodImpl(InternalCall)] public static extern void FreeHGlobal(nint hglobal);
    [MethodImpl(InternalCall)] public static extern string PtrToStringUTF8(nint ptr);
    public static nint AllocHGlobal(int cb) => AllocHGlobal((nint)cb);
    public static string PtrToStringAnsi(nint ptr) => PtrToStringUTF8(ptr);
    public static string PtrToStringUni(nint ptr) => ptr == 0 ? null : new string((char*)ptr);
    public static byte ReadByte(nint ptr, int ofs) => *(byte*)(ptr + ofs);
    public static int ReadInt32(nint ptr) => *(int*)ptr;
    public static void WriteInt32(nint ptr, int val) => *(int*)ptr = val;
}

public static unsafe class NativeMemory
{
    public static void* Alloc(nuint byteCount) => (void*)Marshal.AllocHGlobal((nint)byteCount);
    public static void* Alloc(nuint elementCount, nuint elementSize) => Alloc(checked(elementCount * elementSize));
    public static void* AllocZeroed(nuint elementCount, nuint elementSize) => AllocZeroed(checked(elementCount * elementSize));
    public static void Free(void* ptr) => Marshal.FreeHGlobal((nint)ptr);

    public static void* AllocZeroed(nuint byteCount)
    {
        byte* memory = (byte*)Alloc(byteCount);
        for (nuint i = 0; i < byteCount; i++) memory[i] = 0;
        return memory;
    }
}

/// What P/Invoke stubs call. The heap never moves, so a pointer into an object is good for as long
/// as the stub holds the object.
static unsafe class StubHelpers
{
    /// With a zero at the end.
    [MethodImpl(InternalCall)] internal static extern byte[] ToUtf8(string text);
    [MethodImpl(InternalCall)] internal static extern nint ArrayData(Array array);
    static nint StringData(string text) => text == null ? 0 : (nint)Unsafe.AsPointer(in text._firstChar);

    // A returned string belongs to the caller.
    static string TakeUtf8(nint text) => Free(text, Marshal.PtrToStringUTF8(text));
    static string TakeUtf16(nint text) => Free(text, Marshal.PtrToStringUni(text));
    static string Free(nint memory, string copy) { Marshal.FreeHGlobal(memory); return copy; }
}
