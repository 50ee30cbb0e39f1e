import matplotlib.pyplot as plt
import numpy as np

import bsp3d.matplotlib

x, y = np.meshgrid(*[np.linspace(-2, 2, 41)] * 2)
ax = plt.figure().add_subplot(projection="3d")
ax.plot_surface(x, y, np.sin(1.5 * x) * np.cos(y), alpha=0.8)
ax.plot_surface(x, y, 0.35 * x, alpha=0.8)
bsp3d.matplotlib.exact(ax)  # before or after plotting
plt.savefig("plot.pdf")
