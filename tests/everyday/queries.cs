// LINQ, as methods and as queries.
Person[] people = [new("Ann", 31, "Oslo"), new("bob", 25, "Rome"), new("Cy", 31, "Rome"), new("Di", 19, "Oslo"), new("Ed", 25, "Lima")];
var countries = new[] { (City: "Oslo", Name: "Norway"), (City: "Rome", Name: "Italy") };
Show(from p in people where p.Age > 20 orderby p.Age descending, p.Name select p.Name);
Show(from p in people group p by p.City into g select $"{g.Key}:{g.Count()}:{g.Average(p => p.Age)}");
Show(from p in people join c in countries on p.City equals c.City let initial = p.Name[0] select initial + c.Name);
Show(from a in Enumerable.Range(1, 3) from b in "xy" select (a, b));
Show(people.ToDictionary(p => p.Name, p => p.Age).Where(pair => pair.Value < 30));
Show(people.ToLookup(p => p.Age)[31].Select((p, index) => index + p.Name));
Console.WriteLine($"{people.MaxBy(p => p.Age).Name} {people.Min(p => p.Name)} {people.Sum(p => p.Age)} {people.All(p => p.Age > 18)} {people.FirstOrDefault(p => p.Age > 99) is null}");

int[] numbers = [4, 8, 15, 16, 23, 42, 8];
Show(numbers.Skip(1).Take(4).Reverse().Concat(numbers.TakeLast(2)).Prepend(0));
Show(numbers.SkipWhile(n => n < 10).TakeWhile(n => n != 8));
Show(numbers.Distinct().Except([15]).Union([1, 4]).Intersect([1, 8, 4]));
Show(numbers.Take(1..^2).TakeWhile((n, index) => index < 3).Append(numbers.ElementAt(^2)));
Show(numbers.Chunk(3).Select(chunk => chunk.Sum()));
Show(numbers.DistinctBy(n => n % 4).OrderDescending().Index());
Show(numbers.CountBy(n => n % 2 == 0));
Show(new object[] { 1, "a", 2.5, 3 }.OfType<int>().Where(n => n > 5).DefaultIfEmpty(-1));
Console.WriteLine($"{numbers.Aggregate((a, b) => a ^ b)} {numbers.Average():F3} {numbers.Last(n => n > 20)} {numbers.ElementAt(2)} {numbers.Select(n => n / 2.0).Max()} {numbers.SequenceEqual(numbers.ToList())}");

var lazy = numbers.Where(n => { Console.Write($"?{n}"); return n > 5; }).Select(n => { Console.Write($"!{n}"); return n; }).Take(2);
Show(lazy);
Show(lazy);

static void Show<T>(IEnumerable<T> items) => Console.WriteLine(string.Join(" ", items));

record Person(string Name, int Age, string City);
