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

    public static unsafe ref byte GetArrayDataReference(Array array) => ref *(byte*)StubHelpers.ArrayData(array ?? throw new NullReferenceException());
    public static ref T AsRef<T>(Span<byte> span) => ref Unsafe.As<byte, T>(ref span[..Unsafe.SizeOf<T>()]._reference);
    public static ref readonly T AsRef<T>(ReadOnlySpan<byte> span) => ref Unsafe.As<byte, T>(ref span[..Unsafe.SizeOf<T>()]._reference);

    public static bool TryRead<T>(ReadOnlySpan<byte> source, out T value)
    {
        bool fits = source.Length >= Unsafe.SizeOf<T>();
        value = fits ? Read<T>(source) : default;
        return fits;
    }

    public static bool TryWrite<T>(Span<byte> destination, in T value)
    {
        bool fits = destination.Length >= Unsafe.SizeOf<T>();
        if (fits) Write(destination, value);
        return fits;
    }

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

public static unsafe class NativeMemory
{
    public static void* Alloc(nuint byteCount) => (void*)Marshal.AllocHGlobal((nint)byteCount);
    public static void* Alloc(nuint elementCount, nuint elementSize) => Alloc(checked(elementCount * elementSize));
    public static void* AllocZeroed(nuint elementCount, nuint elementSize) => AllocZeroed(checked(elementCount * elementSize));
    public static void* Realloc(void* ptr, nuint byteCount) => (void*)Marshal.ReAllocHGlobal((nint)ptr, (nint)byteCount);
    public static void Clear(void* ptr, nuint byteCount) => Fill(ptr, byteCount, 0);
    public static void Copy(void* source, void* destination, nuint byteCount) => Buffer.MemoryCopy(source, destination, (long)byteCount, (long)byteCount);
    public static void Fill(void* ptr, nuint byteCount, byte value) { for (nuint i = 0; i < byteCount; i++) ((byte*)ptr)[i] = value; }
    public static void AlignedFree(void* ptr) { if (ptr != null) Free(((void**)ptr)[-1]); }
    public static void Free(void* ptr) => Marshal.FreeHGlobal((nint)ptr);

    public static void* AllocZeroed(nuint byteCount)
    {
        byte* memory = (byte*)Alloc(byteCount);
        Clear(memory, byteCount);
        return memory;
    }

    /// The word before the result says where the allocation began.
    public static void* AlignedAlloc(nuint byteCount, nuint alignment)
    {
        if (!Numerics.BitOperations.IsPow2(alignment)) throw new ArgumentException("The alignment must be a power of two.");
        nuint start = (nuint)Alloc(checked(byteCount + alignment + 8));
        var aligned = (nuint*)(start + 8 + alignment - 1 & ~(alignment - 1));
        aligned[-1] = start;
        return aligned;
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

    /// The same every time for one delegate, which is then never collected.
    [MethodImpl(InternalCall)] internal static extern nint FunctionPointer(Delegate d);

    // A returned string belongs to the caller.
    static string TakeUtf8(nint text) => Free(text, Marshal.PtrToStringUTF8(text));
    static string TakeUtf16(nint text) => Free(text, Marshal.PtrToStringUni(text));
    static string Free(nint memory, string copy) { Marshal.FreeHGlobal(memory); return copy; }
}

public enum Architecture { X86, X64, Arm, Arm64 }

public static class RuntimeInformation
{
    static extern bool IsArm64 { [MethodImpl(InternalCall)] get; }
    public static Architecture ProcessArchitecture => IsArm64 ? Architecture.Arm64 : Architecture.X64;
    public static Architecture OSArchitecture => ProcessArchitecture;
}
