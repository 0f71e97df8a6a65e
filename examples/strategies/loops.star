# Unroll short inner loops in full, keep cold code small, and let auto search the rest.

def search(study, longest = 16):
    recipe = study.standard
    short = [l for l in study.loops if l.depth > 1 and 0 < l.trip_count and l.trip_count <= longest]
    for loop in short:
        unrolled = recipe.hint(loop, unroll = loop.trip_count)
        if study.changes(recipe, unrolled) and study.measure(unrolled) < study.measure(recipe):
            print("unrolled", loop.name)
            recipe = unrolled
    cold = [f for f in study.functions if not f.checked]
    study.auto(recipe.mark(cold, "optsize"), fix = cold)
