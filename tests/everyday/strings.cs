// The methods of String and Char.
string s = "  The quick, brown fox; jumps  ", t = s.Trim();
Show(t.Length, t.ToUpper(), t.ToLowerInvariant(), s.TrimStart(), s.TrimEnd(), t.Trim('T', 's'), t.TrimEnd('s'), t[4..9], t[^1], t.Substring(17));
Show(t.IndexOf('q'), t.IndexOf("fox"), t.IndexOf('o', 13), t.LastIndexOf('o'), t.LastIndexOf("u"), t.IndexOfAny([',', ';']), t.IndexOf("FOX", StringComparison.OrdinalIgnoreCase));
Show(t.Contains("own"), t.Contains('z'), t.StartsWith("the"), t.StartsWith("the", StringComparison.OrdinalIgnoreCase), t.EndsWith('s'), t.EndsWith("mps"));
Show(t.Replace("quick", "slow"), t.Replace(' ', '_'), t.Replace("THE", null, StringComparison.OrdinalIgnoreCase), t.Insert(3, "!"), t.Remove(3), t.Remove(0, 4));
Show("7".PadLeft(3, '0'), "7".PadRight(3), new string('=', 4), new string(['a', 'b']), string.Concat("a", "b", "c", "d", "e"), string.Concat(t.Reverse().Take(3)));
Show(s.Split());
Show(s.Split(' ', StringSplitOptions.RemoveEmptyEntries));
Show(s.Split(',', ';'));
Show(s.Split([',', ';'], StringSplitOptions.TrimEntries));
Show("a=b=c".Split('=', 2));
Show(",a,,b,,c".Split(',', 2, StringSplitOptions.RemoveEmptyEntries));
Show("a::b--c".Split(["::", "--"], StringSplitOptions.None));
Show("".Split(',').Length, string.Join('-', 1, 2.5, null, "x"), string.Join("", new List<char> { 'a', 'b' }), string.Join("+", "a", "b"), "a\r\nb".ReplaceLineEndings("|"));
Show(string.IsNullOrEmpty(""), string.IsNullOrWhiteSpace(" \t"), "a".Equals("A", StringComparison.OrdinalIgnoreCase), (object)"ab" == string.Intern("a" + t[..0] + "b"));
Show("a".CompareTo("B"), string.Compare("a", "A"), string.Compare("a", "A", true), string.CompareOrdinal("a", "B"), string.Compare(null, ""), "b".CompareTo("ab"));

string[] words = ["pear", "Apple", "apple", "Banana", "_x", "10", "9", "a b", "ab", "a-c", "école", "Zoo", "eel"];
Array.Sort(words);
Show(words);
Array.Sort(words, StringComparer.Ordinal);
Show(words);
Show([.. Enumerable.Range(32, 95).Select(code => ((char)code).ToString()).Order()]);
foreach (char c in "aZ5 .+é\n")
    Show(char.IsLetter(c), char.IsDigit(c), char.IsUpper(c), char.IsWhiteSpace(c), char.IsPunctuation(c), char.IsSymbol(c), char.IsControl(c), (int)char.ToUpper(c));
for (char c = '\0'; c <= '\x80'; c++)
    Show(char.IsLetter(c), char.IsWhiteSpace(c), char.IsUpper(c), char.IsLower(c), (int)char.ToUpper(c), (int)char.ToLower(c), (int)c.ToString().ToUpper()[0]);
Show(string.Create(3, 'a', (span, first) => { for (int i = 0; i < span.Length; i++) span[i] = (char)(first + i); }), char.GetNumericValue('7'), char.ConvertFromUtf32(0x1F600).Length);

static void Show(params object[] values) => Console.WriteLine(string.Join("|", values));
