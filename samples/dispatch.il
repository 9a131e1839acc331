// Five ways to call a method, and how each finds the code to run.
//
// Go through the methods with `]`, and count the loads before each call. Press Enter on a call in
// the machine code to see the stubs that it passes through, and Backspace to come back.
.class abstract sealed Dispatch extends [System.Runtime]System.Object
{
    .method static int32 Virtual(class Shape shape)
    {
        ldarg.0
        callvirt instance int32 Shape::Corners()    //! the object's class decides
        neg
        ret
    }

    .method static int32 Direct(class Shape shape)
    {
        ldarg.0
        call    instance int32 Shape::Corners()     //! as base.Corners() does
        neg
        ret
    }

    .method static int32 Interface(class IShape shape)
    {
        ldarg.0
        callvirt instance int32 IShape::Corners()   //! the slot differs from class to class
        neg
        ret
    }

    .method static int32 Delegate(class Counter counter)
    {
        ldarg.0
        callvirt instance int32 Counter::Invoke()   //! Invoke has no body to call
        neg
        ret
    }

    .method static int32 Pointer(method int32 *() function)
    {
        ldarg.0
        calli   int32()                             //! the caller already has the address
        neg
        ret
    }
}

.class interface abstract IShape
{
    .method public abstract virtual newslot instance int32 Corners() {}
}

.class Shape extends [System.Runtime]System.Object implements IShape
{
    .method public virtual newslot instance int32 Corners() noinlining
    {
        ldc.i4.4
        ret
    }
}

.class sealed Counter extends [System.Runtime]System.MulticastDelegate
{
    .method public specialname rtspecialname instance void .ctor(object, native int) runtime {}
    .method public virtual instance int32 Invoke() runtime {}
}
