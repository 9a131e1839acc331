// Every kind of UnsafeAccessor, and the ways to get one wrong.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.UnsafeAccessorKind;

class Vault
{
    static string motto = Note("initialised");
    readonly int level;
    static Vault() { }
    Vault(int level) => this.level = level;
    static string Note(string text) { Console.WriteLine(text); return text; }
    protected virtual string Describe() => "vault " + level;
    int Level => level;
    long Add(long a) => level + a;
    long Add(int a, out int twice) { twice = 2 * a; return -1; }
    T[] Pair<T>(T item) => [item, item];
    sealed class Drawer(string label) { public override string ToString() => label; string Shout() => label + "!"; }
    static int Measure(List<Drawer> drawers) => drawers?.Count ?? -1;
}

class Annex { protected virtual string Describe() => "annex"; int hidden = 1; }
class Wing : Annex { protected override string Describe() => "wing"; }
struct Dial { int turns; Dial(int turns) => this.turns = turns; void Turn() => turns++; static int Stops() => 12; }
class Shelf<T> { T item; static int count = 3; string Pick(T any) => "any"; string Pick(int number) => "number"; }
static class Ledger { static int total = 40; }

static class Shelves<T>
{
    [UnsafeAccessor(Constructor)] public static extern Shelf<T> New();
    [UnsafeAccessor(Field)] public static extern ref T item(Shelf<T> shelf);
    [UnsafeAccessor(StaticField)] public static extern ref int count(Shelf<T> shelf);
    [UnsafeAccessor(Method)] public static extern string Pick(Shelf<T> shelf, int number);
    [UnsafeAccessor(Method, Name = "Pick")] public static extern string PickAny(Shelf<T> shelf, T any);
    [UnsafeAccessor(Constructor)] [return: UnsafeAccessorType("Shelf`1[[!0]]")] public static extern object NewByName();
}

static class Accessors
{
    [UnsafeAccessor(Constructor)] static extern Vault NewVault(int level);
    [UnsafeAccessor(Constructor)] static extern Dial NewDial(int turns);
    [UnsafeAccessor(Field, Name = "level")] static extern ref int LevelOf(Vault vault);
    [UnsafeAccessor(StaticField)] static extern ref string motto(Vault vault);
    [UnsafeAccessor(Method)] static extern int get_Level(Vault vault);
    [UnsafeAccessor(Method)] static extern long Add(Vault vault, long a);
    [UnsafeAccessor(Method)] static extern long Add(Vault vault, int a, out int twice);
    [UnsafeAccessor(Method)] static extern T[] Pair<T>(Vault vault, T item);
    [UnsafeAccessor(Method)] static extern string Describe(Annex annex);
    [UnsafeAccessor(Method, Name = ".ctor")] static extern void Rebuild(Vault vault, int level);
    [UnsafeAccessor(Method)] static extern void Turn(ref Dial dial);
    [UnsafeAccessor(Field)] static extern ref int turns(ref Dial dial);
    [UnsafeAccessor(StaticMethod)] static extern int Stops(Dial dial);

    [UnsafeAccessor(StaticField)] static extern ref int total([UnsafeAccessorType("Ledger")] object ledger);
    [UnsafeAccessor(Constructor)] [return: UnsafeAccessorType("Vault+Drawer")] static extern object NewDrawer(string label);
    [UnsafeAccessor(Method)] static extern string Shout([UnsafeAccessorType("Vault+Drawer, a")] object drawer);
    [UnsafeAccessor(StaticMethod)] static extern int Measure(Vault vault, [UnsafeAccessorType("System.Collections.Generic.List`1[[Vault+Drawer, a]]")] object drawers);

    [UnsafeAccessor(Field, Name = "level")] static extern ref long WrongType(Vault vault);
    [UnsafeAccessor(Field, Name = "level")] static extern int NoRef(Vault vault);
    [UnsafeAccessor(Field, Name = "motto")] static extern ref string NotStatic(Vault vault);
    [UnsafeAccessor(Field, Name = "hidden")] static extern ref int Inherited(Wing wing);
    [UnsafeAccessor(Method, Name = "Add")] static extern int WrongResult(Vault vault, long a);
    [UnsafeAccessor(Method, Name = "Turn")] static extern void ByValue(Dial dial);
    [UnsafeAccessor(Constructor)] static extern Vault NoSuchConstructor(string name);
    [UnsafeAccessor(Constructor, Name = "Make")] static extern Vault Named(int level);
    [UnsafeAccessor(StaticMethod)] static extern void NoOwner();
    [UnsafeAccessor(StaticMethod)] static extern void NoSuchType([UnsafeAccessorType("Nowhere")] object owner);
    [UnsafeAccessor(StaticMethod, Name = "Stops")] static extern int OfStruct([UnsafeAccessorType("Dial")] object owner);

    static void Main()
    {
        Console.WriteLine(motto(null));
        Vault vault = NewVault(3);
        LevelOf(vault) += 4;
        Console.WriteLine($"{get_Level(vault)} {Add(vault, 10L)} {Add(vault, 10, out int twice)} {twice} {Pair(vault, "x").Length} {Pair(vault, 1.5)[1]}");
        Rebuild(vault, 9);
        Dial dial = NewDial(5);
        Turn(ref dial);
        Console.WriteLine($"{LevelOf(vault)} {Describe(new Wing())} {turns(ref dial)} {Stops(default)} {++total(null)}");
        Shelf<int> shelf = Shelves<int>.New();
        Shelves<int>.item(shelf) = 8;
        Shelves<string>.count(null)++;
        Console.WriteLine($"{Shelves<int>.item(shelf)} {Shelves<int>.count(null)} {Shelves<string>.count(null)} {Shelves<int>.Pick(shelf, 1)} {Shelves<int>.PickAny(shelf, 1)}");
        Console.WriteLine($"{Shout(NewDrawer("top"))} {Measure(null, null)} {Shelves<long>.NewByName()}");

        Action[] failures = [() => WrongType(vault), () => NoRef(vault), () => NotStatic(vault), () => Inherited(new()), () => WrongResult(vault, 1),
            () => ByValue(dial), () => NoSuchConstructor(""), () => Named(1), NoOwner, () => LevelOf(null)++, () => get_Level(null), () => Shout("no drawer"),
            () => OfStruct(null)];
        foreach (Action failure in failures)
            try { failure(); Console.WriteLine("no failure"); }
            catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message}"); }
        try { NoSuchType(null); } catch (TypeLoadException) { Console.WriteLine("no such type"); }
    }
}
