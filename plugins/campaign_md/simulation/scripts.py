"""LAMMPS input for each stage. Only numbers are filled in, never a user's text."""

from campaign_md.simulation.datafile import DUMP_COLUMNS, HYDROGEN_MASS_G_MOL
from campaign_md.simulation.protocol import MIX_K, TIME_STEP_FS, Protocol

DATA_FILE = "network.data"
DUMP_FILE = "state.dump"
AVERAGES_FILE = "averages.txt"

# Bonded forces take two inner steps: with one, the N=C=O stretch heats the box.
_DYNAMICS = f"""\
timestep $({TIME_STEP_FS}/v_refine)
run_style respa 2 2 bond 1 pair 2 kspace 2
fix rigid_h all shake 1e-4 20 0 m {HYDROGEN_MASS_G_MOL}
"""


def script(protocol: Protocol, stage: str, refine: int) -> str:
    """A whole LAMMPS input: read DATA_FILE, run the stage's commands, and write DUMP_FILE.

    `refine` divides the time step, and multiplies the number of steps to match.
    """
    return f"""\
variable refine equal {refine}
suffix opt
units real
atom_style full
pair_style lj/cut/coul/long {protocol.cutoff_a}
pair_modify mix arithmetic tail yes
bond_style harmonic
angle_style harmonic
dihedral_style fourier
improper_style cvff
special_bonds amber
read_data {DATA_FILE}
kspace_style pppm {protocol.pppm_accuracy}
kspace_modify order 4
thermo_style custom step temp press pe density vol
thermo 1000
{stage}\
write_dump all custom {DUMP_FILE} {DUMP_COLUMNS} modify sort id format float %.9g
"""


def densify(protocol: Protocol, box_a: float, seed: int) -> str:
    """A stage that squeezes a dilute box to `box_a` Å, and settles it at the cure temperature."""
    squeeze = " ".join(f"{axis} final 0 {box_a}" for axis in "xyz")
    return (
        _remove_overlaps(MIX_K, seed)
        + _DYNAMICS
        + f"fix heat all nvt temp {MIX_K} {MIX_K} 100\n"
        + f"fix squeeze all deform 10 {squeeze}\n"
        + f"run {_steps(protocol.mix_ps)}\nunfix heat\nunfix squeeze\n"
        + _npt(MIX_K, protocol.cure_k, protocol.mix_ps)
    )


def relax_links(protocol: Protocol, reach_a: float, seed: int) -> str:
    """A stage that draws in new bonds up to `reach_a` Å long, then runs one cycle of the cure."""
    # A processor must see both ends of a torsion about a bond that is still stretched.
    return (
        f"comm_modify cutoff {reach_a + 4}\n"
        + _remove_overlaps(protocol.cure_k, seed)
        + "comm_modify cutoff 0\n"
        + hold(protocol.cure_k, protocol.cycle_ps)
    )


def hold(temperature_k: float, time_ps: float) -> str:
    """A stage at constant temperature and one atmosphere."""
    return _DYNAMICS + _npt(temperature_k, temperature_k, time_ps)


def ramp(start_k: float, end_k: float, points: int, point_ps: float) -> str:
    """A stage that cools or heats at one atmosphere, in `points` steps of `point_ps` each.

    It writes the mean temperature and density of each step to AVERAGES_FILE.
    """
    samples = max(1, round(1e3 * point_ps / TIME_STEP_FS / 5))
    return (
        _DYNAMICS
        + "variable density equal density\n"
        + f"fix means all ave/time 5 $({samples}*v_refine) $({5 * samples}*v_refine) "
        + f"c_thermo_temp v_density file {AVERAGES_FILE}\n"
        + _npt(start_k, end_k, points * 5 * samples * TIME_STEP_FS / 1e3)
    )


def _remove_overlaps(temperature_k: float, seed: int) -> str:
    """Minimise, then run briefly with each atom's step limited, so that close contacts ease."""
    return f"""\
minimize 1e-4 0 200 400
velocity all create {temperature_k} {seed} mom yes dist gaussian
timestep 1
fix limit all nve/limit 0.1
fix bath all langevin {temperature_k} {temperature_k} 50 {seed} zero yes
run 150
unfix limit
unfix bath
"""


def _npt(start_k: float, end_k: float, time_ps: float) -> str:
    return f"fix npt all npt temp {start_k} {end_k} 100 iso 1 1 500\nrun {_steps(time_ps)}\n"


def _steps(time_ps: float) -> str:
    return f"$({round(1e3 * time_ps / TIME_STEP_FS)}*v_refine)"
