export function Check(
  { label, hint, on, set }: { label: string; hint?: string; on: boolean; set(on: boolean): void },
) {
  return (
    <label class="tick">
      <input type="checkbox" checked={on} onChange={(event) => set(event.currentTarget.checked)} />
      <span>{label}</span> {hint && <small>{hint}</small>}
    </label>
  );
}
