// The order of filters, finally and fault handlers, and static constructors that fail.
.assembly extern mscorlib {}
.assembly exceptions {}

.method static void Say(string text) {
    ldarg.0
    call void [mscorlib]System.Console::WriteLine(string)
    ret
}

.method static void Fail() {
    .try {
        .try {
            ldstr "first"
            newobj instance void [mscorlib]System.ArgumentException::.ctor(string)
            throw
        } fault {
            ldstr "inner fault"  call void Say(string)  endfault
        }
    } finally {
        ldstr "inner finally"  call void Say(string)  endfinally
    }
}

// The filter runs before any handler of the callee, and shares this method's variables.
.method static void FilterFirst() {
    .locals init (int32 seen)
    .try {
        call void Fail()
        leave done
    } filter {
        pop
        ldstr "filter"  call void Say(string)
        ldloc seen  ldc.i4.7  add  stloc seen
        ldc.i4.1
        endfilter
    } {
        callvirt instance string [mscorlib]System.Exception::get_Message()
        call void Say(string)
        leave done
    }
done:
    ldloc seen
    call void [mscorlib]System.Console::WriteLine(int32)
    ret
}

// A filter that throws declines; rethrow keeps the object.
.method static void FilterThrows() {
    .try {
        .try {
            .try {
                ldc.i4.1  ldc.i4.0  div  pop
                leave done
            } filter {
                pop  call void Fail()  ldc.i4.1  endfilter
            } {
                pop  ldstr "wrong"  call void Say(string)  leave done
            }
        } catch [mscorlib]System.ArithmeticException {
            pop  rethrow
        }
    } catch [mscorlib]System.Object {
        callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType()
        call void [mscorlib]System.Console::WriteLine(object)
        leave done
    }
done:
    ret
}

// An exception from a finally replaces the one that ran it.
.method static void Replaced() {
    .try {
        .try {
            call void Fail()  leave done
        } finally {
            ldnull  throw
        }
    } catch [mscorlib]System.ArgumentException {
        pop  ldstr "wrong"  call void Say(string)  leave done
    } catch [mscorlib]System.NullReferenceException {
        pop  ldstr "replaced"  call void Say(string)  leave done
    }
done:
    ret
}

.method static void LeaveTwo() {
    .try {
        .try { leave done } finally { ldstr "one"  call void Say(string)  endfinally }
    } finally { ldstr "two"  call void Say(string)  endfinally }
done:
    ret
}

.class Broken {
    .method static specialname rtspecialname void .cctor() { call void Fail()  ret }
    .method public static void Use() noinlining { ret }
}

.method static void UseBroken() {
    .try {
        call void Broken::Use()  leave done
    } catch [mscorlib]System.TypeInitializationException {
        callvirt instance string [mscorlib]System.Exception::get_Message()
        call void Say(string)
        leave done
    }
done:
    ret
}

.method static void Invalid() noinlining { add  ret }

.method static void Main() {
    .entrypoint
    call void FilterFirst()
    call void FilterThrows()
    call void Replaced()
    call void LeaveTwo()
    call void UseBroken()
    call void UseBroken()
    .try {
        call void Invalid()  leave done
    } catch [mscorlib]System.InvalidProgramException {
        pop  ldstr "invalid"  call void Say(string)  leave done
    }
done:
    ret
}
