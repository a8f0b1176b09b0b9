import { Stage } from "./scene/stage.tsx";

export function App() {
  return (
    <div class="app">
      <main class="centre">
        <Stage />
      </main>
    </div>
  );
}
