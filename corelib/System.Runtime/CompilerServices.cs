namespace System.Runtime.CompilerServices;

/// C# cannot express these. Their IL comes from `il::synthetic`.
public static unsafe class Unsafe
{
    [MethodImpl(InternalCall)] public static extern T As<T>(object o) where T : class;
    [MethodImpl(InternalCall)] public static extern ref TTo As<TFrom, TTo>(ref TFrom source);
    [MethodImpl(InternalCall)] public static extern ref T AsRef<T>(void* source);
    [MethodImpl(InternalCall)] public static extern ref T AsRef<T>(scoped ref readonly T source);
    [MethodImpl(InternalCall)] public static extern void* AsPointer<T>(ref readonly T value);
    [MethodImpl(InternalCall)] public static extern ref T Add<T>(ref T source, int elementOffset);
    [MethodImpl(InternalCall)] public static extern ref T Add<T>(ref T source, nint elementOffset);
    [MethodImpl(InternalCall)] public static extern ref T Add<T>(ref T source, nuint elementOffset);
    [MethodImpl(InternalCall)] public static extern ref T AddByteOffset<T>(ref T source, nint byteOffset);
    [MethodImpl(InternalCall)] public static extern nint ByteOffset<T>(ref readonly T origin, ref readonly T target);
    [MethodImpl(InternalCall)] public static extern int SizeOf<T>();
    [MethodImpl(InternalCall)] public static extern bool AreSame<T>(ref readonly T left, ref readonly T right);
    [MethodImpl(InternalCall)] public static extern ref T NullRef<T>();
    [MethodImpl(InternalCall)] public static extern bool IsNullRef<T>(ref readonly T source);
    [MethodImpl(InternalCall)] public static extern void SkipInit<T>(out T value);
    [MethodImpl(InternalCall)] public static extern ref T Subtract<T>(ref T source, int elementOffset);
    [MethodImpl(InternalCall)] public static extern bool IsAddressLessThan<T>(ref readonly T left, ref readonly T right);
    [MethodImpl(InternalCall)] public static extern bool IsAddressGreaterThan<T>(ref readonly T left, ref readonly T right);
    [MethodImpl(InternalCall)] public static extern T ReadUnaligned<T>(scoped ref readonly byte source);
    [MethodImpl(InternalCall)] public static extern void WriteUnaligned<T>(ref byte destination, T value);
    public static TTo BitCast<TFrom, TTo>(TFrom source) => SizeOf<TFrom>() == SizeOf<TTo>() ? As<TFrom, TTo>(ref source) : throw new NotSupportedException();
    public static T Read<T>(void* source) => AsRef<T>(source);
    public static void Write<T>(void* destination, T value) => AsRef<T>(destination) = value;
    public static T ReadUnaligned<T>(void* source) => ReadUnaligned<T>(in *(byte*)source);
    public static void WriteUnaligned<T>(void* destination, T value) => WriteUnaligned(ref *(byte*)destination, value);
    public static void CopyBlock(ref byte destination, ref readonly byte source, uint byteCount) => Buffer.Move(ref destination, ref AsRef(in source), (int)byteCount);
    public static void InitBlock(ref byte startAddress, byte value, uint byteCount) => new Span<byte>(ref startAddress, (int)byteCount).Fill(value);
}

public static partial class RuntimeHelpers
{
    public static int OffsetToStringData => 12;

    [MethodImpl(InternalCall)] public static extern bool IsReferenceOrContainsReferences<T>();
    [MethodImpl(InternalCall)] public static extern int GetHashCode(object o);
    [MethodImpl(InternalCall)] public static extern object GetUninitializedObject(Type type);
    [MethodImpl(InternalCall)] internal static extern object Box(ref byte value, nint type);
    [MethodImpl(InternalCall)] static extern int SizeOf(nint type);
    [MethodImpl(InternalCall)] static extern void RunClassConstructor(nint type);
    [MethodImpl(InternalCall)] static extern void InitializeArray(Array array, nint field);
    [MethodImpl(InternalCall)] static extern ref byte FieldData(nint field, scoped out int size);

    public static int SizeOf(RuntimeTypeHandle type) => SizeOf(type.Value);
    public static void RunClassConstructor(RuntimeTypeHandle type) => RunClassConstructor(type.Value);
    public static void InitializeArray(Array array, RuntimeFieldHandle fldHandle) => InitializeArray(array, fldHandle.Value);
    public static object GetObjectValue(object obj) => obj is ValueType ? obj.MemberwiseClone() : obj;

    public static ReadOnlySpan<T> CreateSpan<T>(RuntimeFieldHandle fldHandle)
    {
        ref byte data = ref FieldData(fldHandle.Value, out int size);
        return new ReadOnlySpan<T>(ref Unsafe.As<byte, T>(ref data), size / Unsafe.SizeOf<T>());
    }
}
