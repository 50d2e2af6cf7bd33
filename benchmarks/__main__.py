"""The main job's figures, with their baselines.

python -m benchmarks [FILE or FOLDER of PLAs …]
"""

from benchmarks import dnfs, flag_hunt, juntas, real_functions

paths = real_functions.paths_argument(__doc__)
for module, argument in ((dnfs, False), (real_functions, paths), (juntas, False), (flag_hunt, False)):
    print(f"\n{module.__doc__.splitlines()[0]}\n")
    module.main(argument)
