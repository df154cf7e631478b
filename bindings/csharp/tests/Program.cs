// Runs the scenario at the given path or, with no argument, every public method of the classes named *Tests.

using System.Reflection;
using Recsys.Tests;

if (args is [string scenario])
{
    new Scenario().Run(scenario);
    return 0;
}

var tests = Assembly.GetExecutingAssembly().GetTypes()
    .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
    .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
    .ToList();
int failed = 0;
foreach (MethodInfo test in tests)
{
    try
    {
        // The limit turns a deadlock into a failure.
        await Task.Run(test.CreateDelegate<Action>()).WaitAsync(TimeSpan.FromMinutes(1));
    }
    catch (Exception failure)
    {
        failed++;
        Console.Error.WriteLine($"{test.DeclaringType!.Name}.{test.Name}: {failure}");
    }
}
Console.WriteLine($"{tests.Count - failed} of {tests.Count} tests passed.");
return failed == 0 && tests.Count > 0 ? 0 : 1;
