// On ARM64 a call's instruction is `blr x1`, which names nothing. The comments say where it goes.
//
// Open this with `--target arm64`. An address takes a `movz` and two `movk`, then a load fetches
// the code's address from the cell there. `jitview check` runs the ARM64 lines below as tests.
.class abstract sealed Calls extends [System.Runtime]System.Object
{
    .method static int32 Static()
    {
        // ARM64:      movz {{.*}} // code for Calls:Answer():int
        // ARM64-NEXT: movk {{.*}} LSL #16
        // ARM64-NEXT: movk {{.*}} LSL #32
        // ARM64-NEXT: ldr x0, [x0]
        // ARM64-NEXT: blr x0 // code for Calls:Answer():int
        call    int32 Calls::Answer()
        neg
        ret
    }

    .method static int32 Virtual(class Polygon polygon)
    {
        // ARM64-NOT:  movz
        // ARM64:      blr x1 // code for Polygon:Corners():int:this
        ldarg.0
        callvirt instance int32 Polygon::Corners()    //! no address to build: the object leads to it
        neg
        ret
    }

    .method static int32 Interface(class IPolygon polygon)
    {
        // ARM64:      movz x11, {{.*}} // code for IPolygon:Corners():int:this
        // ARM64:      ldr x1, [x11]
        // ARM64-NEXT: blr x1 // code for IPolygon:Corners():int:this
        ldarg.0
        callvirt instance int32 IPolygon::Corners()   //! the stub finds its cell in x11
        neg
        ret
    }

    .method static int32 Tail()
    {
        // ARM64:      ldp fp, lr, [sp]
        // ARM64-NEXT: movz {{.*}} // code for Calls:Answer():int
        // ARM64:      br x0 // code for Calls:Answer():int
        // ARM64-NOT:  ret lr
        tail.
        call    int32 Calls::Answer()
        ret
    }

    .method static object Helper()
    {
        // ARM64:      bl CORINFO_HELP_NEWARR_1_VC
        ldc.i4.8
        newarr  int32                               //! a helper is near enough for a direct bl
        ret
    }

    .method static int32 Answer() noinlining
    {
        ldc.i4.s 42
        ret
    }
}

.class interface abstract IPolygon
{
    .method public abstract virtual newslot instance int32 Corners() {}
}

.class Polygon extends [System.Runtime]System.Object implements IPolygon
{
    .method public virtual newslot instance int32 Corners() noinlining
    {
        ldc.i4.4
        ret
    }
}
