import { plan } from "offplan";
import "offplan/element";

const { jobs } = await plan("clang++ -c a.hip", { clang: 19, machine: "workstation" });
document.querySelector("#tools").textContent = jobs.map((job) => job.tool).join(" ");
