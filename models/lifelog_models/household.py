"""What regions of a picture are called before anyone asks. Other names are found all the same."""

_LISTED = """
armchair, bed, bench, bookcase, cabinet, chair, chest of drawers, coffee table, cupboard, desk,
dining table, kitchen counter, shelf, sofa, stool, wardrobe, bathtub, blind, curtain, door,
fireplace, mirror, radiator, rug, sink, stairs, tap, toilet, window, light switch, socket,
coffee machine, cooker, dishwasher, fan, fridge, hair dryer, iron, kettle, lamp, microwave, oven,
toaster, vacuum cleaner, washing machine, blender, cable, camera, charger, computer keyboard,
computer mouse, game controller, headphones, laptop, loudspeaker, mobile phone, monitor, printer,
remote control, router, tablet computer, telephone, television, torch, bottle, bowl, can,
chopping board, cup, drinking glass, fork, jar, jug, knife, mug, pan, plate, saucepan, spoon,
teapot, tray, apple, banana, bread, cake, carton, fruit, sandwich, vegetable, backpack, bag, basket,
bin, box, bucket, handbag, parcel, suitcase, belt, boot, coat, glasses, glove, hat, jacket, scarf,
shirt, shoe, slipper, sock, sunglasses, trousers, umbrella, wallet, watch, keys, necklace, ring,
book, envelope, folder, magazine, newspaper, notebook, paper, passport, pen, scissors, stapler,
calendar, candle, clock, flowers, picture frame, poster, potted plant, statue, vase, whiteboard,
blanket, cushion, pillow, towel, tissue box, toothbrush, hairbrush, soap, medicine, ball, bicycle,
doll, guitar, helmet, piano, pram, teddy bear, toy, broom, drill, hammer, ladder, screwdriver,
watering can, bird, car, cat, dog, person, face, hand
"""
HOUSEHOLD = [name.strip() for name in _LISTED.split(",")]
SURFACES = frozenset(HOUSEHOLD[: HOUSEHOLD.index("stool") + 1]) | {"rug"}
FURNITURE = frozenset(HOUSEHOLD[: HOUSEHOLD.index("socket") + 1])
PEOPLE = frozenset(("person", "face", "hand"))
