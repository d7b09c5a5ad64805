"""Prints the synthetic cohort that the models in v1/ were trained on, as CSV."""

import math
import random


def main() -> None:
    draw = random.Random(1)
    print("age,sex,tsh,ward,diagnoses,grade,outcome")
    for _ in range(400):
        age, sex = draw.randint(18, 90), draw.choice("FM")
        tsh, ward = math.exp(draw.gauss(0.5, 1)), draw.choice([1, 2, 7])
        codes = draw.sample(
            ["E03.9", "E11.9", "I10", "I50.1", "N18.3"], draw.randint(1, 3)
        )
        risk = (age - 60) / 15 + 1.5 * math.log(tsh) + (ward == 7) + ("I50.1" in codes)
        risk += draw.gauss(-2, 1)
        measured = f"{tsh:.2f}" if draw.random() < 0.9 else ""
        grade = "low" if risk < -2 else "middle" if risk < 0 else "high"
        outcome = "sick" if risk > 0 else "well"
        print(age, sex, measured, ward, ";".join(codes), grade, outcome, sep=",")


if __name__ == "__main__":
    main()
