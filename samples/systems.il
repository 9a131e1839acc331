// The same IL becomes other code on another system, because each has its own calling convention.
//
// Open this with `--os windows`, or with `--target arm64 --os macos`. In the inspector `O` changes
// the system. `jitview check` runs the lines below that are for the chosen one.
.class abstract sealed Systems extends [System.Runtime]System.Object
{
    .method static int32 Caller(int32 n) noinlining
    {
        // X64-WINDOWS: sub rsp, 40
        // X64-WINDOWS: mov dword ptr [rsp+0x20], 5
        // X64-WINDOWS: xmm1
        // X64-LINUX:   xmm0
        // X64-LINUX:   mov ecx, 5
        ldarg.0
        ldc.r8  2.5
        ldc.i4.3
        ldc.i4.4
        ldc.i4.5
        call    int32 Systems::Five(int32, float64, int32, int32, int32)
        neg
        ret
    }

    .method static int32 Five(int32 a, float64 b, int32 c, int32 d, int32 e) noinlining
    {
        // X64-WINDOWS: dword ptr [rsp+0x28]
        // X64-LINUX-NOT: rsp
        ldarg   a
        ldarg   e
        add
        ret
    }

    .method static int64 Width(valuetype Extent extent) noinlining
    {
        // X64-WINDOWS: qword ptr [rcx+0x08]
        // X64-LINUX-NOT: ptr
        ldarga  extent
        ldfld   int64 Extent::End
        ldarga  extent
        ldfld   int64 Extent::Start
        sub
        ret
    }

    .method static int32 Crowded(int64, int64, int64, int64, int64, int64, int64, int64,
        uint8 flag, int16 small, int32 count) noinlining
    {
        // ARM64-OSX:   [fp, #0x12]
        // ARM64-LINUX: [fp, #0x18]
        ldarg   flag
        ldarg   small
        add
        ldarg   count
        add
        ret
    }
}

.class sealed sequential Extent extends [System.Runtime]System.ValueType
{
    .field public int64 Start
    .field public int64 End
}
