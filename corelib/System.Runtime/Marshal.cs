namespace System.Runtime.InteropServices;

public static unsafe class Marshal
{
    /// C's `realloc` and `free`.
    [MethodImpl(InternalCall)] public static extern nint ReAllocHGlobal(nint pv, nint cb);
    [MethodImpl(InternalCall)] public static extern void FreeHGlobal(nint hglobal);
    public static nint AllocHGlobal(nint cb) => ReAllocHGlobal(0, cb);
    public static nint AllocHGlobal(int cb) => AllocHGlobal((nint)cb);
    public static nint AllocCoTaskMem(int cb) => AllocHGlobal(cb);
    public static void FreeCoTaskMem(nint ptr) => FreeHGlobal(ptr);

    [MethodImpl(InternalCall)] public static extern string PtrToStringUTF8(nint ptr);
    public static string PtrToStringUTF8(nint ptr, int byteLen) => Text.Encoding.UTF8.GetString(new ReadOnlySpan<byte>((void*)ptr, byteLen));
    public static string PtrToStringAnsi(nint ptr) => PtrToStringUTF8(ptr);
    public static string PtrToStringAnsi(nint ptr, int len) => PtrToStringUTF8(ptr, len);
    public static string PtrToStringUni(nint ptr) => ptr == 0 ? null : new string((char*)ptr);
    public static nint StringToHGlobalAnsi(string s) => s == null ? 0 : Duplicate(StubHelpers.ToUtf8(s));
    public static nint StringToHGlobalUni(string s) => s == null ? 0 : Duplicate(MemoryMarshal.AsBytes((s + "\0").AsSpan()));
    public static nint StringToCoTaskMemUTF8(string s) => StringToHGlobalAnsi(s);

    static nint Duplicate(ReadOnlySpan<byte> bytes)
    {
        nint copy = AllocHGlobal(bytes.Length);
        bytes.CopyTo(new Span<byte>((void*)copy, bytes.Length));
        return copy;
    }

    public static byte ReadByte(nint ptr) => *(byte*)ptr;
    public static byte ReadByte(nint ptr, int ofs) => ReadByte(ptr + ofs);
    public static void WriteByte(nint ptr, byte val) => *(byte*)ptr = val;
    public static void WriteByte(nint ptr, int ofs, byte val) => WriteByte(ptr + ofs, val);
    public static short ReadInt16(nint ptr) => *(short*)ptr;
    public static short ReadInt16(nint ptr, int ofs) => ReadInt16(ptr + ofs);
    public static void WriteInt16(nint ptr, short val) => *(short*)ptr = val;
    public static void WriteInt16(nint ptr, int ofs, short val) => WriteInt16(ptr + ofs, val);
    public static int ReadInt32(nint ptr) => *(int*)ptr;
    public static int ReadInt32(nint ptr, int ofs) => ReadInt32(ptr + ofs);
    public static void WriteInt32(nint ptr, int val) => *(int*)ptr = val;
    public static void WriteInt32(nint ptr, int ofs, int val) => WriteInt32(ptr + ofs, val);
    public static long ReadInt64(nint ptr) => *(long*)ptr;
    public static long ReadInt64(nint ptr, int ofs) => ReadInt64(ptr + ofs);
    public static void WriteInt64(nint ptr, long val) => *(long*)ptr = val;
    public static void WriteInt64(nint ptr, int ofs, long val) => WriteInt64(ptr + ofs, val);
    public static nint ReadIntPtr(nint ptr) => *(nint*)ptr;
    public static nint ReadIntPtr(nint ptr, int ofs) => ReadIntPtr(ptr + ofs);
    public static void WriteIntPtr(nint ptr, nint val) => *(nint*)ptr = val;
    public static void WriteIntPtr(nint ptr, int ofs, nint val) => WriteIntPtr(ptr + ofs, val);

    public static void Copy(byte[] source, int startIndex, nint destination, int length) => source.AsSpan(startIndex, length).CopyTo(new((void*)destination, length));
    public static void Copy(nint source, byte[] destination, int startIndex, int length) => new Span<byte>((void*)source, length).CopyTo(destination.AsSpan(startIndex));
    public static void Copy(char[] source, int startIndex, nint destination, int length) => source.AsSpan(startIndex, length).CopyTo(new((void*)destination, length));
    public static void Copy(nint source, char[] destination, int startIndex, int length) => new Span<char>((void*)source, length).CopyTo(destination.AsSpan(startIndex));
    public static void Copy(short[] source, int startIndex, nint destination, int length) => source.AsSpan(startIndex, length).CopyTo(new((void*)destination, length));
    public static void Copy(nint source, short[] destination, int startIndex, int length) => new Span<short>((void*)source, length).CopyTo(destination.AsSpan(startIndex));
    public static void Copy(int[] source, int startIndex, nint destination, int length) => source.AsSpan(startIndex, length).CopyTo(new((void*)destination, length));
    public static void Copy(nint source, int[] destination, int startIndex, int length) => new Span<int>((void*)source, length).CopyTo(destination.AsSpan(startIndex));
    public static void Copy(long[] source, int startIndex, nint destination, int length) => source.AsSpan(startIndex, length).CopyTo(new((void*)destination, length));
    public static void Copy(nint source, long[] destination, int startIndex, int length) => new Span<long>((void*)source, length).CopyTo(destination.AsSpan(startIndex));
    public static void Copy(float[] source, int startIndex, nint destination, int length) => source.AsSpan(startIndex, length).CopyTo(new((void*)destination, length));
    public static void Copy(nint source, float[] destination, int startIndex, int length) => new Span<float>((void*)source, length).CopyTo(destination.AsSpan(startIndex));
    public static void Copy(double[] source, int startIndex, nint destination, int length) => source.AsSpan(startIndex, length).CopyTo(new((void*)destination, length));
    public static void Copy(nint source, double[] destination, int startIndex, int length) => new Span<double>((void*)source, length).CopyTo(destination.AsSpan(startIndex));

    /// Where a field lies as C would see the type or, for no field, its size.
    [MethodImpl(InternalCall)] static extern int NativeOffset(Type type, string field);
    [MethodImpl(InternalCall)] static extern bool IsBlittable(Type type);

    public static int SizeOf<T>() => SizeOf(typeof(T));
    public static int SizeOf<T>(T structure) => SizeOf((object)structure);
    public static int SizeOf(object structure) => NativeOffset((structure ?? throw new ArgumentNullException(nameof(structure))).GetType(), null);
    public static nint OffsetOf<T>(string fieldName) => OffsetOf(typeof(T), fieldName);
    public static nint OffsetOf(Type t, string fieldName) => NativeOffset(t, fieldName ?? throw new ArgumentNullException(nameof(fieldName)));

    public static int SizeOf(Type t)
    {
        ArgumentNullException.ThrowIfNull(t);
        return t.IsGenericType ? throw new ArgumentException("The specified Type must not be a generic type.") : NativeOffset(t, null);
    }

    public static T PtrToStructure<T>(nint ptr) => At<T>(ptr);
    public static void StructureToPtr<T>(T structure, nint ptr, bool fDeleteOld) => At<T>(ptr) = structure;
    static ref T At<T>(nint ptr) => ref IsBlittable(typeof(T)) ? ref Unsafe.AsRef<T>((void*)ptr) : ref Refuse<T>();
    static ref T Refuse<T>() => throw new NotSupportedException($"jitview cannot marshal {typeof(T)}, whose bytes differ in C.");

    public static nint GetFunctionPointerForDelegate(Delegate d) => StubHelpers.FunctionPointer(d ?? throw new ArgumentNullException(nameof(d)));
    public static nint GetFunctionPointerForDelegate<TDelegate>(TDelegate d) => GetFunctionPointerForDelegate((Delegate)(object)d);
}
