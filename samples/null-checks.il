// Null checks: most cost nothing, because an access near address zero faults, and the runtime
// turns the fault into a NullReferenceException.
//
// Go through the methods with `]`. Only where no access would fault is there an instruction whose
// whole job is to touch the object.
.class Account extends [System.Runtime]System.Object
{
    .field public int32 Balance

    // The load is the check.
    .method static int32 Read(class Account account)
    {
        ldarg.0
        ldfld   int32 Account::Balance      //! account.Balance
        ret
    }

    // Taking an address reads nothing, so the check is explicit.
    .method static int32& AddressOf(class Account account)
    {
        ldarg.0
        ldflda  int32 Account::Balance      //! ref account.Balance
        ret
    }

    // `callvirt` promises a check even when the method is not virtual.
    .method static int32 Checked(class Account account)
    {
        ldarg.0
        callvirt instance int32 Account::Fee()  //! change this to `call`, and the check goes
        neg
        ret
    }

    .method instance int32 Fee() noinlining
    {
        ldc.i4.5
        ret
    }
}
