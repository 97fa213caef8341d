def adapt(module, place=0):
    return lambda turn: module.pick(turn.legal_moves, place)
