# SPDX-License-Identifier: MIT
# Turns each test program in Meson's testlog.json into a line a TAP case, as summary.sh reads them.

def lines: (. // "") | split("\n") | map(select(. != ""));

def verdict:
  if startswith("not ok") then "FAIL"
  elif test("^1\\.\\.0|#\\s*skip"; "i") then "SKIP"
  else "PASS"
  end;

.name as $program
| (.stdout | lines) as $output
| [$output[] | select(test("^(not )?ok\\b|^1\\.\\.0\\s*#\\s*skip"; "i"))] as $cases
| any($cases[]; verdict == "FAIL") as $case_failed
# A failed case accounts for an exit status, but not for the cases that a program never reached.
| (if .result == "TIMEOUT" then "timed out"
   elif .returncode < 0 then "killed by signal \(-.returncode)"
   elif $case_failed then null
   elif .returncode != 0 then "ended with status \(.returncode)"
   elif .result != "OK" and .result != "SKIP" then "its TAP output is broken or cut short"
   elif $cases == [] then "reported no case"
   elif any($output[]; test("^1\\.\\.[0-9]")) | not then "reported no plan"
   else null
   end) as $fault
| ($cases[] | "\(verdict) \($program): \(sub("^((not )?ok|1\\.\\.0)\\s*[0-9]*\\s*-?\\s*"; ""))"),
  ($fault // empty | "FAIL \($program): \(.)"),
  (select($case_failed or $fault)
   | ($output | map(select(test("^(not )?ok\\b") | not)))[-20:][], (.stderr | lines)[-20:][]
   | "    \(.)")
