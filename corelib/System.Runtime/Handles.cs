// References that native code can hold, and those that keep nothing alive.
using System.Runtime.InteropServices;

namespace System.Runtime.InteropServices
{
    public enum GCHandleType { Weak, WeakTrackResurrection, Normal, Pinned }

    /// Nothing moves, so a pinned handle is a normal one with its lowest bit set.
    public struct GCHandle : IEquatable<GCHandle>
    {
        nint _handle;

        // The runtime numbers its handles from one.
        [MethodImpl(InternalCall)] static extern nint Create(object value, bool isWeak);
        [MethodImpl(InternalCall)] static extern object Get(nint number);
        [MethodImpl(InternalCall)] static extern void Set(nint number, object value);
        [MethodImpl(InternalCall)] static extern void Destroy(nint number);
        [MethodImpl(InternalCall)] static extern bool HasReferences(object value);

        public readonly bool IsAllocated => _handle != 0;
        readonly bool IsPinned => (_handle & 1) != 0;
        readonly nint Number => IsAllocated ? _handle >> 1 : throw new InvalidOperationException("Handle is not initialized.");
        public object Target { readonly get => Get(Number); set => Set(Number, IsPinned ? Pinnable(value) : value); }

        public static GCHandle Alloc(object value) => Alloc(value, GCHandleType.Normal);

        public static GCHandle Alloc(object value, GCHandleType type) => type switch
        {
            GCHandleType.Pinned => FromIntPtr(Create(Pinnable(value), isWeak: false) << 1 | 1),
            >= GCHandleType.Weak and <= GCHandleType.Normal => FromIntPtr(Create(value, type != GCHandleType.Normal) << 1),
            _ => throw new ArgumentOutOfRangeException(nameof(type)),
        };

        static object Pinnable(object value) =>
            value != null && HasReferences(value) ? throw new ArgumentException("Object contains references.", nameof(value)) : value;

        public void Free() { Destroy(Number); _handle = 0; }

        public readonly unsafe nint AddrOfPinnedObject() => Target switch
        {
            _ when !IsPinned => throw new InvalidOperationException("Handle is not pinned."),
            null => 0,
            string text => (nint)Unsafe.AsPointer(in text._firstChar),
            Array array => StubHelpers.ArrayData(array),
            var other => (nint)Unsafe.AsPointer(ref Unsafe.As<StrongBox<byte>>(other).Value),
        };

        public static GCHandle FromIntPtr(nint value) => value != 0 ? new() { _handle = value } : throw new InvalidOperationException("Handle is not initialized.");
        public static nint ToIntPtr(GCHandle value) => value._handle;
        public static explicit operator GCHandle(nint value) => FromIntPtr(value);
        public static explicit operator nint(GCHandle value) => value._handle;
        public static bool operator ==(GCHandle a, GCHandle b) => a._handle == b._handle;
        public static bool operator !=(GCHandle a, GCHandle b) => a._handle != b._handle;
        public readonly bool Equals(GCHandle other) => this == other;
        public override readonly bool Equals(object o) => o is GCHandle other && this == other;
        public override readonly int GetHashCode() => _handle.GetHashCode();
    }
}

namespace System
{
    /// With no finalizers, its handle is never freed.
    public class WeakReference(object target, bool trackResurrection)
    {
        GCHandle handle = GCHandle.Alloc(target, GCHandleType.Weak);
        public WeakReference(object target) : this(target, false) { }
        public virtual bool IsAlive => Target != null;
        public virtual bool TrackResurrection => trackResurrection;
        public virtual object Target { get => handle.Target; set => handle.Target = value; }
    }

    public sealed class WeakReference<T>(T target) where T : class
    {
        GCHandle handle = GCHandle.Alloc(target, GCHandleType.Weak);
        public WeakReference(T target, bool trackResurrection) : this(target) { }
        public void SetTarget(T target) => handle.Target = target;
        public bool TryGetTarget(out T target) => (target = (T)handle.Target) != null;
    }
}
