# A hill climb that moves to the best of a few neighbours, if that is no worse.
#
#   passtune tune --strategy climb.star:neighbours=4 --start Oz --objective size ...

def search(study, neighbours = 8):
    moves = [study.insert, study.replace, study.delete, study.swap]
    present = study.start
    score = study.measure(present)
    while True:  # the budget ends it
        tries = [study.choice(moves)(present) for _ in range(neighbours)]
        for sequence, found in zip(tries, study.measure_all(tries)):
            if found <= score:
                present, score = sequence, found
