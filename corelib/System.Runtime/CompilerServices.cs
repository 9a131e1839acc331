namespace System.Runtime.CompilerServices;

/// C# cannot express the `extern` ones. Their IL comes from `il::synthetic`.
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
    public static void Copy<T>(void* destination, ref readonly T source) => Write(destination, source);
    public static void Copy<T>(ref T destination, void* source) => destination = Read<T>(source);

    public static void* Add<T>(void* source, int elementOffset) => (byte*)source + (nint)elementOffset * SizeOf<T>();
    public static void* Subtract<T>(void* source, int elementOffset) => (byte*)source - (nint)elementOffset * SizeOf<T>();
    public static ref T Subtract<T>(ref T source, nint elementOffset) => ref Add(ref source, -elementOffset);
    public static ref T Subtract<T>(ref T source, nuint elementOffset) => ref Add(ref source, -(nint)elementOffset);
    public static ref T AddByteOffset<T>(ref T source, nuint byteOffset) => ref AddByteOffset(ref source, (nint)byteOffset);
    public static ref T SubtractByteOffset<T>(ref T source, nint byteOffset) => ref AddByteOffset(ref source, -byteOffset);
    public static ref T SubtractByteOffset<T>(ref T source, nuint byteOffset) => ref AddByteOffset(ref source, -(nint)byteOffset);
    public static bool IsAddressLessThanOrEqualTo<T>(ref readonly T left, ref readonly T right) => !IsAddressGreaterThan(in left, in right);
    public static bool IsAddressGreaterThanOrEqualTo<T>(ref readonly T left, ref readonly T right) => !IsAddressLessThan(in left, in right);

    public static void CopyBlock(ref byte destination, ref readonly byte source, uint byteCount) => Buffer.Move(ref destination, ref AsRef(in source), (int)byteCount);
    public static void CopyBlock(void* destination, void* source, uint byteCount) => CopyBlock(ref *(byte*)destination, in *(byte*)source, byteCount);
    public static void CopyBlockUnaligned(ref byte destination, ref readonly byte source, uint byteCount) => CopyBlock(ref destination, in source, byteCount);
    public static void CopyBlockUnaligned(void* destination, void* source, uint byteCount) => CopyBlock(destination, source, byteCount);
    public static void InitBlock(ref byte startAddress, byte value, uint byteCount) => new Span<byte>(ref startAddress, (int)byteCount).Fill(value);
    public static void InitBlock(void* startAddress, byte value, uint byteCount) => InitBlock(ref *(byte*)startAddress, value, byteCount);
    public static void InitBlockUnaligned(ref byte startAddress, byte value, uint byteCount) => InitBlock(ref startAddress, value, byteCount);
    public static void InitBlockUnaligned(void* startAddress, byte value, uint byteCount) => InitBlock(startAddress, value, byteCount);

    public static ref T Unbox<T>(object box) where T : struct
    {
        // The cast throws what `unbox` would.
        _ = (T)box;
        return ref As<byte, T>(ref As<StrongBox<byte>>(box).Value);
    }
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
    public static object Box(ref byte target, RuntimeTypeHandle type) => Box(ref target, type.Value);
    public static new bool Equals(object o1, object o2) => o1 == o2 || o1 is ValueType && o1.GetType() == o2?.GetType() && Bytes(o1).SequenceEqual(Bytes(o2));
    static ReadOnlySpan<byte> Bytes(object box) => new(ref Unsafe.As<StrongBox<byte>>(box).Value, SizeOf(box.GetType().TypeHandle));
    public static bool TryEnsureSufficientExecutionStack() => true;
    public static void PrepareConstrainedRegions() { }
    public static object GetObjectValue(object obj) => obj is ValueType ? obj.MemberwiseClone() : obj;

    public static ReadOnlySpan<T> CreateSpan<T>(RuntimeFieldHandle fldHandle)
    {
        ref byte data = ref FieldData(fldHandle.Value, out int size);
        return new ReadOnlySpan<T>(ref Unsafe.As<byte, T>(ref data), size / Unsafe.SizeOf<T>());
    }
}
