"""MaskablePPO from sb3-contrib. The saved model can then be ranked: `python evaluate.py sb3_model.zip`."""

from common import report
from sb3_contrib import MaskablePPO

from crazy8_agents.sb3 import CrazyEightsVecEnv

env = CrazyEightsVecEnv(256, opponents="random_play")
model = MaskablePPO("MlpPolicy", env, learning_rate=2e-3, n_steps=32, batch_size=1024, n_epochs=2, seed=0)
model.learn(200_000)
model.save("sb3_model.zip")
report(lambda observations, masks: model.predict(observations, action_masks=masks, deterministic=True)[0])
